# Four threads run work(n), whose counts have a closed form. With a second argument, the program
# ends in System.exit. With a third, it first attaches that agent to itself.
.class public LClosed;
.super Ljava/lang/Thread;
.source "Closed.smali"

.field static rounds:I

.method constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Thread;-><init>()V
    return-void
.end method

.method static down(I)I
    .registers 1
    if-eqz p0, :done
    add-int/lit8 p0, p0, -1
    invoke-static {p0}, LClosed;->down(I)I
    move-result p0
    :done
    return p0
.end method

.method static divide(I)I
    .registers 2
    const/16 v0, 12
    div-int/2addr v0, p0
    return v0
.end method

.method static work(I)V
    .registers 4
    :again
    .line 10
    rem-int/lit8 v0, p0, 4
    packed-switch v0, :packed
    .line 11
    neg-int v1, v0
    sparse-switch v1, :sparse
    nop
    :try
    .line 12
    invoke-static {v0}, LClosed;->divide(I)I
    :tried
    .catch Ljava/lang/ArithmeticException; {:try .. :tried} :next
    :next
    .line 13
    add-int/lit8 p0, p0, -1
    if-nez p0, :again
    return-void
    :one
    .line 14
    const/4 v1, 3
    invoke-static {v1}, LClosed;->down(I)I
    goto :next
    :packed
    .packed-switch 0
        :try
        :one
    .end packed-switch
    :sparse
    .sparse-switch
        -2 -> :try
        1000 -> :next
    .end sparse-switch
.end method

.method public run()V
    .registers 2
    sget v0, LClosed;->rounds:I
    invoke-static {v0}, LClosed;->work(I)V
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .registers 6
    array-length v4, p0
    const/4 v0, 2
    if-le v4, v0, :attached
    aget-object v0, p0, v0
    const/4 v1, 0
    invoke-static {v0, v1}, Ldalvik/system/VMDebug;->attachAgent(Ljava/lang/String;Ljava/lang/ClassLoader;)V
    :attached
    const/4 v0, 0
    aget-object v1, p0, v0
    invoke-static {v1}, Ljava/lang/Integer;->parseInt(Ljava/lang/String;)I
    move-result v1
    sput v1, LClosed;->rounds:I
    const/4 v1, 4
    new-array v2, v1, [LClosed;
    :start
    new-instance v3, LClosed;
    invoke-direct {v3}, LClosed;-><init>()V
    aput-object v3, v2, v0
    invoke-virtual {v3}, LClosed;->start()V
    add-int/lit8 v0, v0, 1
    if-lt v0, v1, :start
    :join
    add-int/lit8 v0, v0, -1
    aget-object v3, v2, v0
    invoke-virtual {v3}, LClosed;->join()V
    if-nez v0, :join
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    const-string v1, "checksum 0"
    invoke-virtual {v0, v1}, Ljava/io/PrintStream;->println(Ljava/lang/String;)V
    const/4 v0, 1
    if-le v4, v0, :end
    const/4 v0, 7
    invoke-static {v0}, Ljava/lang/System;->exit(I)V
    :end
    return-void
.end method
