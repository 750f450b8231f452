"""What a file defines apart from its ops: aliases and resources."""

import pytest
from attribute_examples import read, reader_of

import vecdialect
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.text.attribute_printer import Aliases, printed


def test_an_alias_inside_an_unknown_attribute_is_written_out():
    assert printed(read('!t = i8;#n = 2 : !t;#foo.bar<#n, !t, "#n", #other.n>')) == (
        '#foo.bar<2 : i8, i8, "#n", #other.n>'
    )


def test_a_type_alias_means_what_its_own_file_says():
    assert printed(read("!t = i8;vector<2x!t>")) == "vector<2xi8>"
    assert printed(read("!t = f32;vector<2x!t>")) == "vector<2xf32>"


def test_a_location_alias_may_be_defined_after_its_use():
    reader = reader_of('loc(#outer) #inner = loc("a.c":1:2) #outer = loc("f"(#inner))')
    assert printed(reader.location()) == 'loc("f"("a.c":1:2))'
    reader.alias_definition()
    reader.alias_definition()
    assert reader.at_end()
    with pytest.raises(LocatedError, match="never defined"):
        reader_of('loc(#loop) #loop = loc("f"(#loop))').location()


def test_aliases_are_numbered_by_first_use_in_each_file():
    swap, zero = "affine_map<(d0, d1) -> (d1, d0)>", "affine_map<() -> (0)>"
    attribute = read(f"[affine_set<() : ()>, {zero}, memref<2x2xi8, {swap}>, {zero}]")
    assert swap in printed(attribute)
    aliases = Aliases()
    assert printed(attribute, aliases) == "[#set, #map, memref<2x2xi8, #map1>, #map]"
    assert aliases.definitions() == f"#map = {zero}\n#map1 = {swap}\n#set = affine_set<() : (0 == 0)>\n"
    assert printed(attribute.data[2], Aliases()) == "memref<2x2xi8, #map>"


def test_resources_that_are_used_are_printed():
    reader = reader_of(
        """dense_resource<used> : tensor<1xi8>
        {-# dialect_resources: {builtin: {unused: "0x0100000001", used: "0x010000002a"}},
            external_resources: {tool: {flag: true}} #-}"""
    )
    attribute, aliases = reader.attribute(), Aliases()
    reader.file_metadata()
    printed(attribute, aliases)
    assert "".join(aliases.trailer({}).split()) == '{-#dialect_resources:{builtin:{used:"0x010000002A"}}#-}'


def test_the_resources_of_others_are_kept():
    text = """module {
}

{-#
  dialect_resources: {
    other: {
      "a key": "0x0100000001"
    }
  },
  external_resources: {
    tool: {
      flag: true,
      note: "say \\22hi\\22"
    }
  }
#-}
"""
    assert vecdialect.to_text(vecdialect.parse(text)) == text
