# The code level alone, as in the paper's first research question.
steps:
  - refactor:
      tools: [autopep8, black, yapf, autoflake, docformatter, unify]
