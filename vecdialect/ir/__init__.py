"""What the rest of the package needs from xDSL's IR classes: types, constants, effects and edits."""
