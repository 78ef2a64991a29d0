"""SketchEval, the CodeS paper's benchmark: generate repositories from their READMEs, and compare them."""
