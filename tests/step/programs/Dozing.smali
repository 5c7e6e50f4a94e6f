# Each round is in the library for so long that stepping is switched off. It comes back to this
# class by a return, by a call, and by an exception.
.class public LDozing;
.super Ljava/lang/Object;

.method constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public hashCode()I
    .registers 2
    const/4 v0, 1
    return v0
.end method

.method static round([Ljava/lang/Object;)V
    .registers 4
    const/4 v0, 0
    invoke-static {p0, v0}, Ljava/util/Arrays;->fill([Ljava/lang/Object;Ljava/lang/Object;)V
    new-instance v0, LDozing;
    invoke-direct {v0}, LDozing;-><init>()V
    const/16 v1, 10000
    aput-object v0, p0, v1
    invoke-static {p0}, Ljava/util/Arrays;->hashCode([Ljava/lang/Object;)I
    const-string v1, ""
    invoke-static {p0, v1}, Ljava/util/Arrays;->fill([Ljava/lang/Object;Ljava/lang/Object;)V
    const/16 v1, 10000
    aput-object v0, p0, v1
    :try
    invoke-static {p0}, Ljava/util/Arrays;->sort([Ljava/lang/Object;)V
    :tried
    .catch Ljava/lang/ClassCastException; {:try .. :tried} :caught
    nop
    :caught
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .registers 3
    const/16 v0, 20000
    new-array v0, v0, [Ljava/lang/Object;
    const/16 v1, 20
    :again
    invoke-static {v0}, LDozing;->round([Ljava/lang/Object;)V
    add-int/lit8 v1, v1, -1
    if-nez v1, :again
    invoke-static {}, Ljava/lang/Runtime;->getRuntime()Ljava/lang/Runtime;
    move-result-object v0
    const/4 v1, 5
    invoke-virtual {v0, v1}, Ljava/lang/Runtime;->halt(I)V
    return-void
.end method
