"""`reposketch eval functions`: a model on HumanEval, MBPP, their EvalPlus versions, CoNaLa and ODEX."""
