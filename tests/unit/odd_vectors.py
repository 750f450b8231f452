"""Functions that take a vector of any type through calls, loops, masks, reductions and casts."""

import re


def functions(element, lanes):
    """The text of each, by a name."""
    is_float = element[0] in "bf"
    v, mask, memory = f"vector<{lanes}x{element}>", f"vector<{lanes}xi1>", f"memref<?x{element}>"
    indices, suffix = f"vector<{lanes}xi32>", "f" if is_float else "i"
    bits = f"vector<{lanes * int(re.findall('[0-9]+', element)[0])}xi1>"
    # The type of %r, and what makes it.
    bodies = {
        "loop": (v, f"""%r = scf.for %i = %k to %n step %n iter_args(%c = %a) -> {v} {{
          %s = arith.mul{suffix} %c, %b : {v}
          scf.yield %s : {v}
        }}"""),
        "select": (v, f"%r = arith.select %m, %a, %b : {mask}, {v}"),
        "compare": (mask, f"%r = arith.cmp{suffix} ult, %a, %b : {v}"),
        "divide": (v, f"%r = arith.{'divf' if is_float else 'divsi'} %a, %b : {v}"),
        "insert": (v, f"%r = vector.insert %x, %a[%k] : {element} into {v}"),
        "extract": (element, f"%r = vector.extract %a[%k] : {element} from {v}"),
        "splat": (v, f"%r = vector.broadcast %x : {element} to {v}"),
        "reverse": (v, f"%r = vector.shuffle %a, %b {list(range(2 * lanes))[::-2]} : {v}, {v}"),
        "bits": (bits, f"%r = vector.bitcast %a : {v} to {bits}"),
        "new_mask": (v, f"%c = vector.create_mask %k : {mask} %r = arith.select %c, %a, %b : {mask}, {v}"),
        "round": (v, f"%r = math.{'roundeven' if is_float else 'ctlz'} %a : {v}"),
        "sign": (v, f"%r = {'math.copysign' if is_float else 'arith.shrsi'} %a, %b : {v}"),
        "transfer": (v, f"""%r = vector.transfer_read %p[%k], %x, %m : {memory}, {v}
          vector.transfer_write %a, %p[%n] : {v}, {memory}"""),
        "gather": (v, f"""%r = vector.gather %p[%k][%j], %m, %a : {memory}, {indices}, {mask}, {v} into {v}
          vector.scatter %p[%n][%j], %m, %b : {memory}, {indices}, {mask}, {v}"""),
        "expand": (v, f"""%r = vector.expandload %p[%k], %m, %a : {memory}, {mask}, {v} into {v}
          vector.compressstore %p[%n], %m, %b : {memory}, {mask}, {v}"""),
    }  # fmt: skip
    for kind in ("add", "mul", "minnumf", "maximumf") if is_float else ("add", "mul", "xor", "minsi"):
        reduce = f"vector.reduction <{kind}>, %a : {v} into {element}"
        bodies[kind] = element, f"%r = vector.mask %m {{ {reduce} }} : {mask} -> {element}"
    for other in ("i1", "i16", "i64") if is_float else ("f16", "f64"):
        there, back = ("fptoui", "sitofp") if is_float else ("uitofp", "fptosi")
        w = f"vector<{lanes}x{other}>"
        cast = f"%s = arith.{there} %a : {v} to {w} %r = arith.{back} %s : {w} to {v}"
        bodies[f"cast_{other}"] = v, cast
    common = f"%a: {v}, %b: {v}, %m: {mask}, %j: {indices}, %x: {element}, %p: {memory}, %k: index, %n: index"
    texts = {
        name: f"func.func @{name}_{element}_{lanes}({common}) -> {type} {{\n{body}\nreturn %r : {type}\n}}\n"
        for name, (type, body) in bodies.items()
    }
    return texts | {"call": call(element, lanes)}


def call(element, lanes):
    """Ten rows are more than any platform passes in registers."""
    v, name = f"vector<10x{lanes}x{element}>", f"{element}_{lanes}"
    return f"""func.func @swap_{name}(%a: {v}, %x: {element}) -> ({element}, {v}) {{
      return %x, %a : {element}, {v}
    }}
    func.func @call_{name}(%a: {v}, %x: {element}) -> ({v}, {element}) {{
      %y, %b = call @swap_{name}(%a, %x) : ({v}, {element}) -> ({element}, {v})
      return %b, %y : {v}, {element}
    }}
    """
