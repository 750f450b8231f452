// RUN: vec-opt %s --mlir-print-op-generic | vec-opt | filecheck %s
// As MLIR 22 prints it. tests/unit/dialects/test_llvm.py holds both forms against MLIR.

// CHECK-LABEL: llvm.func @f
// CHECK: llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK: llvm.fcmp "_true" %arg2, %arg2 : vector<4xf32>
// CHECK: llvm.getelementptr inbounds|nuw %arg5[%arg0, 1, 1]
// CHECK: llvm.call fastcc tail @e(%arg0) {no_inline}
module {
  llvm.mlir.global internal constant @g("ab\00") {addr_space = 0 : i32}
  llvm.mlir.global external hidden local_unnamed_addr @h() {addr_space = 0 : i32, alignment = 8 : i64} : i32 {
    %0 = llvm.mlir.constant(1 : i32) : i32
    llvm.return %0 : i32
  }
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func @d(i32 {llvm.signext}, f32) attributes {sym_visibility = "private"}
  llvm.func weak hidden unnamed_addr fastcc @e(%arg0: i32 {llvm.noundef}) -> (i32 {llvm.noundef}) vscale_range(1, 4) attributes {llvm.emit_c_interface, no_inline, passthrough = ["x"]} {
    llvm.return %arg0 : i32
  }
  llvm.func @f(%arg0: i32, %arg1: f32, %arg2: vector<4xf32>, %arg3: vector<4xi32>, %arg4: vector<4xi1>, %arg5: !llvm.ptr, %arg6: vector<4x!llvm.ptr>, %arg7: !llvm.struct<(i32, array<2 x f32>)>, %arg8: i1, %arg9: vector<[4]xf32>) {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.add %arg0, %arg0 : i32
    %2 = llvm.sdiv exact %arg0, %arg0 : i32
    %3 = llvm.or disjoint %arg0, %arg0 : i32
    %4 = llvm.fadd %arg1, %arg1 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %5 = llvm.fneg %arg1 : f32
    %6 = llvm.icmp "slt" %arg3, %arg3 : vector<4xi32>
    %7 = llvm.fcmp "_true" %arg2, %arg2 : vector<4xf32>
    %8 = llvm.select %arg8, %arg2, %arg2 : i1, vector<4xf32>
    %9 = llvm.zext nneg %arg0 : i32 to i64
    %10 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %11 = llvm.uitofp nneg %arg0 : i32 to f32
    %12 = llvm.fpext %arg1 : f32 to f64
    %13 = llvm.extractelement %arg2[%arg0 : i32] : vector<4xf32>
    %14 = llvm.insertelement %arg1, %arg2[%arg0 : i32] : vector<4xf32>
    %15 = llvm.shufflevector %arg2, %arg2 [0, -1] {a} : vector<4xf32>
    %16 = llvm.extractvalue %arg7[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
    %17 = llvm.insertvalue %arg1, %arg7[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
    %18 = llvm.mlir.constant(1 : index) {a} : i64
    %19 = llvm.mlir.poison : f32
    %20 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
    %21 = llvm.intr.maximum(%arg1, %arg1) : (f32, f32) -> f32
    %22 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
    %23 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = false}> : (i32) -> i32
    %24 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %25 = llvm.intr.powi(%arg1, %arg0) : (f32, i32) -> f32
    %26 = "llvm.intr.is.fpclass"(%arg1) <{bit = 3 : i32}> : (f32) -> i1
    %27 = "llvm.intr.vector.reduce.fadd"(%arg1, %arg2) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %28 = llvm.intr.vector.reduce.fmax(%arg2) : (vector<4xf32>) -> f32
    %29 = "llvm.intr.vector.reduce.smax"(%arg3) : (vector<4xi32>) -> i32
    %30 = "llvm.intr.vp.reduce.fadd"(%arg1, %arg2, %arg4, %arg0) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
    %31 = llvm.intr.masked.load %arg5, %arg4, %arg2 {alignment = 4 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    %32 = llvm.intr.masked.load %arg5, %arg4 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    llvm.intr.masked.store %arg2, %arg5, %arg4 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    %33 = llvm.intr.masked.gather %arg6, %arg4, %arg2 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.scatter %arg2, %arg6, %arg4 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
    %34 = "llvm.intr.masked.expandload"(%arg5, %arg4, %arg2) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}]}> : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "llvm.intr.masked.compressstore"(%arg2, %arg5, %arg4) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    %35 = "llvm.intr.vector.interleave2"(%arg2, %arg2) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
    %36 = "llvm.intr.vector.deinterleave2"(%arg2) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
    %37 = llvm.intr.stepvector : vector<[4]xi32>
    %38 = "llvm.intr.vscale"() : () -> i64
    %39 = llvm.intr.vector.insert %arg2, %arg9[0] : vector<4xf32> into vector<[4]xf32>
    %40 = llvm.intr.vector.extract %arg9[0] : vector<4xf32> from vector<[4]xf32>
    %41 = llvm.getelementptr inbounds|nuw %arg5[%arg0, 1, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<2 x f32>)>
    %42 = llvm.getelementptr nusw %arg5[1] : (!llvm.ptr) -> !llvm.ptr, f32
    %43 = llvm.getelementptr %arg5[%arg3] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, f32
    %44 = llvm.load volatile %arg5 invariant {alignment = 4 : i64, nontemporal} : !llvm.ptr -> f32
    llvm.store volatile %arg1, %arg5 atomic syncscope("a") release {alignment = 4 : i64} : f32, !llvm.ptr
    llvm.store %arg1, %arg5 invariant_group : f32, !llvm.ptr
    %45 = llvm.alloca inalloca %arg0 x f32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %46 = llvm.mlir.addressof @g : !llvm.ptr
    %47 = llvm.call @printf(%46, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    %48 = llvm.call fastcc tail @e(%arg0) {no_inline} : (i32 {llvm.noundef}) -> i32
    %49 = llvm.call %arg5(%arg0) : !llvm.ptr, (i32) -> i32
    %50 = llvm.intr.get.active.lane.mask %arg0, %arg0 : i32, i32 to vector<[4]xi1>
    %51 = llvm.intr.stacksave : !llvm.ptr
    %52 = llvm.ptrtoint %arg5 : !llvm.ptr to i64
    %53 = llvm.inttoptr %52 : i64 to !llvm.ptr
    %54 = llvm.intr.sincos(%arg1) : (f32) -> !llvm.struct<(f32, f32)>
    %55 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    llvm.intr.stackrestore %51 : !llvm.ptr
    llvm.cond_br %arg8 weights([1, 2]), ^bb1(%arg0 : i32), ^bb3
  ^bb1(%56: i32):  // 2 preds: ^bb0, ^bb2
    llvm.switch %56 : i32, ^bb3 [
      1: ^bb2(%arg0 : i32),
      -2: ^bb3
    ]
  ^bb2(%57: i32):  // pred: ^bb1
    llvm.br ^bb1(%57 : i32)
  ^bb3:  // 3 preds: ^bb0, ^bb1, ^bb1
    llvm.return
  }
}
