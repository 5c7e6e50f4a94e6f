# A seed: each kind of constant and of table. It never runs.
.class LEvery;
.super Ljava/lang/Object;
.field static total:J

.method static all()V
    .registers 50000
    :start
    const-string v0, "caf\u00e9"
    const-string/jumbo v0, ""
    const-class v1, [Ljava/lang/String;
    const-wide v2, -0x123456789abcdefL
    sput-wide v2, LEvery;->total:J
    invoke-static {v1, v2, v3}, Ljava/lang/Math;->max(IJ)J
    invoke-static/range {v300 .. v302}, Ljava/lang/Math;->max(IJ)J
    invoke-polymorphic {v1, v2}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (I)V
    const-method-type v4, (IJ)V
    if-eq v1, v2, :start
    fill-array-data v0, :array
    packed-switch v1, :packed
    sparse-switch v1, :sparse
    goto/32 :start
    :end
    return-void

    :array
    .array-data 1
        1t 2t 3t
    .end array-data
    :packed
    .packed-switch -1
        :start
        :end
    .end packed-switch
    :sparse
    .sparse-switch
        -70000 -> :end
        5 -> :start
    .end sparse-switch
.end method
