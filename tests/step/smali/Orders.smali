# Prints "ready", and for each byte of its input runs Closed.work(40) and prints "done".
.class public LOrders;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .registers 3
    const-string v1, "ready"
    :again
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, v1}, Ljava/io/PrintStream;->println(Ljava/lang/String;)V
    sget-object v0, Ljava/lang/System;->in:Ljava/io/InputStream;
    invoke-virtual {v0}, Ljava/io/InputStream;->read()I
    move-result v0
    if-ltz v0, :end
    const/16 v0, 40
    invoke-static {v0}, LClosed;->work(I)V
    const-string v1, "done"
    goto :again
    :end
    return-void
.end method
