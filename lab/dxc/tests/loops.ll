; Written by hand in DXC's form. A lane reads n and m, and counts the pairs j < i < n with an odd j.
; It leaves both loops at once when the count reaches m. The blocks are not in the order of the flow.

@weights = internal unnamed_addr constant [2 x float] [float 5.000000e-01, float 0x3FB99999A0000000], align 4

define void @main() {
  %1 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %2 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 1, i32 1, i32 0, i8 1 }, i32 1, i1 false)  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %3 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %1, %dx.types.ResourceProperties { i32 11, i32 0 })  ; AnnotateHandle(res,props)  resource: ByteAddressBuffer
  %4 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %2, %dx.types.ResourceProperties { i32 4107, i32 0 })  ; AnnotateHandle(res,props)  resource: RWByteAddressBuffer
  %5 = call i32 @dx.op.threadId.i32(i32 93, i32 0)  ; ThreadId(component)
  %6 = shl nuw i32 %5, 4
  %7 = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %3, i32 %6, i32 undef, i8 3, i32 4)  ; RawBufferLoad(srv,index,elementOffset,mask,alignment)
  %n = extractvalue %dx.types.ResRet.i32 %7, 0
  %m = extractvalue %dx.types.ResRet.i32 %7, 1
  br label %outer

"\01?done@@Y;Z.exit":                             ; preds = %odd, %outer
  %count = phi i32 [ %before, %outer ], [ %more, %odd ]
  %last = phi i32 [ undef, %outer ], [ %j, %odd ]
  %parity = and i32 %i, 1
  %at = getelementptr inbounds [2 x float], [2 x float]* @weights, i32 0, i32 %parity
  %weight = load float, float* %at, align 4, !tbaa !9
  %bits = bitcast float %weight to i32
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %4, i32 %6, i32 undef, i32 %count, i32 %last, i32 %a, i32 %bits, i8 15, i32 4)  ; RawBufferStore(uav,index,elementOffset,value0,value1,value2,value3,mask,alignment)
  ret void

outer:                                            ; preds = %8, %0
  %i = phi i32 [ 0, %0 ], [ %next, %8 ]
  %before = phi i32 [ 0, %0 ], [ %sum, %8 ]
  %a = phi i32 [ 10, %0 ], [ %b, %8 ]
  %b = phi i32 [ 20, %0 ], [ %a, %8 ]
  %goes.on = icmp ult i32 %i, %n
  br i1 %goes.on, label %inner, label %"\01?done@@Y;Z.exit"

; <label>:8                                       ; preds = %inner
  %next = add i32 %i, 1
  br label %outer

inner:                                            ; preds = %odd, %pick, %outer
  %j = phi i32 [ 0, %outer ], [ %step, %pick ], [ %step, %odd ]
  %sum = phi i32 [ %before, %outer ], [ %sum, %pick ], [ %more, %odd ]
  %step = add i32 %j, 1
  %ends = icmp eq i32 %j, %i
  br i1 %ends, label %8, label %pick

pick:                                             ; preds = %inner
  %low = and i32 %j, 1
  switch i32 %low, label %inner [
    i32 1, label %odd
  ]

odd:                                              ; preds = %pick
  %more = add i32 %sum, 1
  %is.full = icmp eq i32 %more, %m
  br i1 %is.full, label %"\01?done@@Y;Z.exit", label %inner
}

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}

!0 = !{!"cs", i32 6, i32 6}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 0, i64 16, i32 4, !3}
!3 = !{i32 64, i32 1, i32 1}
