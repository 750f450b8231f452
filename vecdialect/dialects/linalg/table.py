"""Every named op, as the `linalg.generic` that it stands for.

A row has the op's name, its family, its maps, its loops in order, and its body. The maps are in the notation
of NumPy's `einsum`, and a loop that the output lacks is a reduction. Beyond that:

    *           all the loops, one for each dimension of the output; a scalar input has none
    d, h, w     in the first operand, a sliding window: `w` is `w * stride + W * dilation`
"""

from xdsl.dialects.linalg import Linalg

from vecdialect.dialects.linalg.named import Copy, Elementwise, Fill, Named, Strided, StridedSum, Summing
from vecdialect.dialects.linalg.products import Contraction, Matmul, Product, SignedMatmul, TunedProduct
from vecdialect.dialects.linalg.scalars import (
    Compute,
    applying,
    copy,
    multiply_add,
    pooling,
    quantized,
    random_number,
)

_ROWS: list[tuple[str, type[Named], str, str, Compute | None]] = [
    ("fill", Fill, "->*", "*", copy),
    ("copy", Copy, "*->*", "*", copy),
    ("elementwise", Elementwise, "*->*", "*", None),
    ("exp", Named, "*->*", "*", applying("exp")),
    ("log", Named, "*->*", "*", applying("log")),
    ("abs", Named, "*->*", "*", applying("abs")),
    ("ceil", Named, "*->*", "*", applying("ceil")),
    ("floor", Named, "*->*", "*", applying("floor")),
    ("negf", Named, "*->*", "*", applying("negf")),
    ("reciprocal", Named, "*->*", "*", applying("reciprocal")),
    ("round", Named, "*->*", "*", applying("round")),
    ("sqrt", Named, "*->*", "*", applying("sqrt")),
    ("rsqrt", Named, "*->*", "*", applying("rsqrt")),
    ("square", Named, "*->*", "*", applying("square")),
    ("tanh", Named, "*->*", "*", applying("tanh")),
    ("erf", Named, "*->*", "*", applying("erf")),
    ("add", Named, "*,*->*", "*", applying("add")),
    ("sub", Named, "*,*->*", "*", applying("sub")),
    ("mul", Named, "*,*->*", "*", applying("mul")),
    ("div", Named, "*,*->*", "*", applying("div")),
    ("div_unsigned", Named, "*,*->*", "*", applying("div_unsigned")),
    ("max", Named, "*,*->*", "*", applying("max_signed")),
    ("min", Named, "*,*->*", "*", applying("min_signed")),
    ("powf", Named, "*,*->*", "*", applying("powf")),
    ("select", Named, "*,*,*->*", "*", applying("select")),
    ("fill_rng_2d", Named, ",,->mn", "mn", random_number),
    ("dot", TunedProduct, "k,k->", "k", multiply_add),
    ("matvec", TunedProduct, "mk,k->m", "mk", multiply_add),
    ("vecmat", TunedProduct, "k,kn->n", "nk", multiply_add),
    ("batch_matvec", TunedProduct, "bmk,bk->bm", "bmk", multiply_add),
    ("batch_vecmat", TunedProduct, "bk,bkn->bn", "bnk", multiply_add),
    ("matmul", Matmul, "mk,kn->mn", "mnk", multiply_add),
    ("batch_matmul", Matmul, "bmk,bkn->bmn", "bmnk", multiply_add),
    ("batch_reduce_matmul", SignedMatmul, "bmk,bkn->mn", "bmnk", multiply_add),
    ("contract", Contraction, ",->", "", multiply_add),
    ("mmt4d", Product, "MKmk,NKnk->MNmn", "MNKmnk", multiply_add),
    ("batch_mmt4d", Product, "bMKmk,bNKnk->bMNmn", "bMNKmnk", multiply_add),
    ("quantized_matmul", Summing, "mk,kn,,->mn", "mnk", quantized),
    ("quantized_batch_matmul", Summing, "bmk,bkn,,->bmn", "bmnk", quantized),
    ("conv_1d", Summing, "w,W->w", "wW", multiply_add),
    ("conv_1d_ncw_fcw", StridedSum, "ncw,fcW->nfw", "nfwcW", multiply_add),
    ("conv_1d_nwc_wcf", StridedSum, "nwc,Wcf->nwf", "nwfWc", multiply_add),
    ("conv_2d", Summing, "hw,HW->hw", "hwHW", multiply_add),
    ("conv_2d_nchw_fchw", StridedSum, "nchw,fcHW->nfhw", "nfhwcHW", multiply_add),
    ("conv_2d_nchw_fchw_q", StridedSum, "nchw,fcHW,,->nfhw", "nfhwcHW", quantized),
    ("conv_2d_ngchw_fgchw", StridedSum, "ngchw,fgcHW->ngfhw", "ngfhwcHW", multiply_add),
    ("conv_2d_ngchw_gfchw", StridedSum, "ngchw,gfcHW->ngfhw", "ngfhwcHW", multiply_add),
    ("conv_2d_ngchw_gfchw_q", StridedSum, "ngchw,gfcHW,,->ngfhw", "ngfhwcHW", quantized),
    ("conv_2d_nhwc_fhwc", StridedSum, "nhwc,fHWc->nhwf", "nhwfHWc", multiply_add),
    ("conv_2d_nhwc_fhwc_q", StridedSum, "nhwc,fHWc,,->nhwf", "nhwfHWc", quantized),
    ("conv_2d_nhwc_hwcf", StridedSum, "nhwc,HWcf->nhwf", "nhwfHWc", multiply_add),
    ("conv_2d_nhwc_hwcf_q", StridedSum, "nhwc,HWcf,,->nhwf", "nhwfHWc", quantized),
    ("conv_2d_nhwgc_gfhwc", StridedSum, "nhwgc,gfHWc->nhwgf", "nhwgfHWc", multiply_add),
    ("conv_2d_nhwgc_gfhwc_q", StridedSum, "nhwgc,gfHWc,,->nhwgf", "nhwgfHWc", quantized),
    ("conv_3d", Summing, "dhw,DHW->dhw", "dhwDHW", multiply_add),
    ("conv_3d_ncdhw_fcdhw", StridedSum, "ncdhw,fcDHW->nfdhw", "nfdhwcDHW", multiply_add),
    ("conv_3d_ndhwc_dhwcf", StridedSum, "ndhwc,DHWcf->ndhwf", "ndhwfDHWc", multiply_add),
    ("conv_3d_ndhwc_dhwcf_q", StridedSum, "ndhwc,DHWcf,,->ndhwf", "ndhwfDHWc", quantized),
    ("depthwise_conv_1d_ncw_cw", StridedSum, "ncw,cW->ncw", "nwcW", multiply_add),
    ("depthwise_conv_1d_nwc_wc", StridedSum, "nwc,Wc->nwc", "nwcW", multiply_add),
    ("depthwise_conv_1d_nwc_wcm", StridedSum, "nwc,Wcm->nwcm", "nwcmW", multiply_add),
    ("depthwise_conv_2d_nchw_chw", StridedSum, "nchw,cHW->nchw", "nhwcHW", multiply_add),
    ("depthwise_conv_2d_nhwc_hwc", StridedSum, "nhwc,HWc->nhwc", "nhwcHW", multiply_add),
    ("depthwise_conv_2d_nhwc_hwc_q", StridedSum, "nhwc,HWc,,->nhwc", "nhwcHW", quantized),
    ("depthwise_conv_2d_nhwc_hwcm", StridedSum, "nhwc,HWcm->nhwcm", "nhwcmHW", multiply_add),
    ("depthwise_conv_2d_nhwc_hwcm_q", StridedSum, "nhwc,HWcm,,->nhwcm", "nhwcmHW", quantized),
    ("depthwise_conv_3d_ncdhw_cdhw", StridedSum, "ncdhw,cDHW->ncdhw", "ndhwDHWc", multiply_add),
    ("depthwise_conv_3d_ndhwc_dhwc", StridedSum, "ndhwc,DHWc->ndhwc", "ndhwDHWc", multiply_add),
    ("depthwise_conv_3d_ndhwc_dhwcm", StridedSum, "ndhwc,DHWcm->ndhwcm", "ndhwmDHWc", multiply_add),
    ("pooling_nchw_max", Strided, "nchw,HW->nchw", "nchwHW", pooling("max_signed")),
    ("pooling_nchw_sum", StridedSum, "nchw,HW->nchw", "nchwHW", pooling("add")),
    ("pooling_ncw_max", Strided, "ncw,W->ncw", "ncwW", pooling("max_signed")),
    ("pooling_ncw_sum", StridedSum, "ncw,W->ncw", "ncwW", pooling("add")),
    ("pooling_ndhwc_max", Strided, "ndhwc,DHW->ndhwc", "ndhwcDHW", pooling("max_signed")),
    ("pooling_ndhwc_min", Strided, "ndhwc,DHW->ndhwc", "ndhwcDHW", pooling("min_signed")),
    ("pooling_ndhwc_sum", StridedSum, "ndhwc,DHW->ndhwc", "ndhwcDHW", pooling("add")),
    ("pooling_nhwc_max", Strided, "nhwc,HW->nhwc", "nhwcHW", pooling("max_signed")),
    ("pooling_nhwc_max_unsigned", Strided, "nhwc,HW->nhwc", "nhwcHW", pooling("max_unsigned")),
    ("pooling_nhwc_min", Strided, "nhwc,HW->nhwc", "nhwcHW", pooling("min_signed")),
    ("pooling_nhwc_min_unsigned", Strided, "nhwc,HW->nhwc", "nhwcHW", pooling("min_unsigned")),
    ("pooling_nhwc_sum", StridedSum, "nhwc,HW->nhwc", "nhwcHW", pooling("add")),
    ("pooling_nwc_max", Strided, "nwc,W->nwc", "nwcW", pooling("max_signed")),
    ("pooling_nwc_max_unsigned", Strided, "nwc,W->nwc", "nwcW", pooling("max_unsigned")),
    ("pooling_nwc_min", Strided, "nwc,W->nwc", "nwcW", pooling("min_signed")),
    ("pooling_nwc_min_unsigned", Strided, "nwc,W->nwc", "nwcW", pooling("min_unsigned")),
    ("pooling_nwc_sum", StridedSum, "nwc,W->nwc", "nwcW", pooling("add")),
]

_STOCK = {kind.name: kind for kind in Linalg.operations}


def _define(mnemonic: str, family: type[Named], einsum: str, loops: str, body: Compute | None) -> type[Named]:
    name = f"linalg.{mnemonic}"
    bases = (family, _STOCK[name]) if name in _STOCK else (family,)
    members = {"__module__": __name__, "name": name, "einsum": einsum, "loops": loops, "compute": body}
    return type(f"{mnemonic.title().replace('_', '')}Op", bases, members)


NAMED_OPS = {kind.__name__: kind for kind in (_define(*row) for row in _ROWS)}
"""By the names of their classes, such as `Conv2DNhwcHwcfOp`."""

globals().update(NAMED_OPS)  # where the dialect is gathered from
