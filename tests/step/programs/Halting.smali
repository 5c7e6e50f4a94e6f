.class public LHalting;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .registers 3
    invoke-static {}, Ljava/lang/Runtime;->getRuntime()Ljava/lang/Runtime;
    move-result-object v0
    const-string v1, "ready"
    sget-object v2, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v2, v1}, Ljava/io/PrintStream;->println(Ljava/lang/String;)V
    sget-object v2, Ljava/lang/System;->in:Ljava/io/InputStream;
    invoke-virtual {v2}, Ljava/io/InputStream;->read()I
    const/4 v1, 5
    invoke-virtual {v0, v1}, Ljava/lang/Runtime;->halt(I)V
    return-void
.end method
