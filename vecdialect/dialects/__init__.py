"""The ops of other dialects that surround vector code, as MLIR 22 defines them."""
