"""How each kind of data set lays a pair out in a row."""

import ast
import re
import textwrap
from abc import abstractmethod
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import to_jsonable_python

from reposketch_shared.code.functions import FunctionNode, parse, parses
from reposketch_shared.readme.blocks import fenced
from reposketch_training.curation.pairs import CODE_MARK, TEXT_MARK, Pair
from reposketch_training.datasets.samples import Sample
from reposketch_training.functions.formats import SOLVE

ONE_FENCE = re.compile(
    r"\s*(?P<fence>`{3,})(?P<language>\w*)\r?\n(?P<code>.*?)\r?\n?(?P=fence)\s*", re.DOTALL
)
# A line of one of these may well parse as Python.
OTHER_LANGUAGE = re.compile(
    r"\b(?:(?i:javascript|typescript|java|php|ruby|html|css|\w*sql|bash|kotlin|scala|perl)\b"
    r"|C\+\+|C#|(?:in|an?) (?:C|R|Go)\b)"
)
INTENT_COLUMNS = ("intent", "instruction", "text", "prompt", "question", "problem", "description")
CODE_COLUMNS = ("code", "solution", "snippet", "output", "answer", "response", "completion")
TEST_COLUMNS = ("tests", "test", "test_list")


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _listed(value: object) -> object:
    """A spreadsheet's cell holds a list as text."""
    if not isinstance(value, str):
        return [] if value is None else value
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError, TypeError):
        if isinstance(found := ast.literal_eval(value), list):
            return found
    return [value] if value.strip() else []


Text = Annotated[str, AfterValidator(_filled)]
MaybeText = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Texts = Annotated[list[str], BeforeValidator(_listed)]


class Layout(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    marks: ClassVar[set[str]]
    """The columns that tell it from the layouts after it in `LAYOUTS`."""

    @classmethod
    def fits(cls, columns: Collection[str]) -> bool:
        return cls.marks <= set(columns)

    @abstractmethod
    def pair(self) -> Pair: ...

    def other_columns(self, but: Collection[str] = ()) -> dict[str, Any]:
        return {
            name: to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null", fallback=str)
            for name, value in (self.model_extra or {}).items()
            if name and name not in but
        }


class Chat(Layout):
    """What `dataset` and `curate` write, and any other chat data."""

    marks = {"messages"}

    def pair(self) -> Pair:
        fields: dict[str, Any] = self.model_extra or {}
        sample = Sample.model_validate(fields)
        *earlier, question, reply = sample.messages
        around: dict[str, Any] = {"sketch": sample} if sample.repository else {"earlier": tuple(earlier)}
        if {"place", "intent", "code"} <= set(fields):  # It has been curated before.
            return Pair.model_validate(fields | around)
        name = " ".join(filter(None, [sample.repository, sample.task, sample.path, *sample.names[:1]]))
        around |= {"id": name, "columns": self.other_columns(but=Sample.model_fields)}
        return _from_reply(question.content, reply.content).model_copy(update=around)


class Mbpp(Layout):
    marks = {"task_id", "code", "test_list"}

    task_id: str
    text: Text = Field(validation_alias=AliasChoices("text", "prompt"))
    code: Text
    test_list: Texts
    test_setup_code: MaybeText = ""
    test_imports: Texts = []

    def pair(self) -> Pair:
        tests = "\n".join([*self.test_imports, self.test_setup_code, *self.test_list]).strip()
        hint = SOLVE.format(task="", tests=fenced("\n".join(self.test_list), "python")).strip()
        pair = Pair(id=self.task_id, intent=self.text, code=self.code, tests=tests)
        return pair.model_copy(update={"hint": hint if self.test_list else ""})


class Odex(Layout):
    marks = {"intent", "canonical_solution", "test_start"}

    task_id: str
    intent: Text
    prompt: str
    canonical_solution: Text
    suffix: MaybeText = ""
    test_start: str
    test: Texts
    entry_point: str
    library: Texts = []

    def pair(self) -> Pair:
        imports = "".join(f"import {library}\n" for library in self.library)
        checks = f"{self.test_start}{''.join(self.test)}\ncheck({self.entry_point})\n"
        return Pair(
            id=self.task_id,
            intent=self.intent,
            code=self.canonical_solution.replace(
                "\n\t", "\n"
            ),  # Its later lines stand in the test's function.
            tests=f"{imports}{self.prompt}{CODE_MARK}{self.suffix}\n{checks}",
            context="\n".join(re.findall(r"^(?:import|from) .*", imports + self.test_start, re.MULTILINE)),
            origin=f"stackoverflow/{self.task_id}",
        )


class Conala(Layout):
    marks = {"question_id", "intent", "snippet"}

    question_id: str
    intent: Text
    rewritten_intent: MaybeText = ""
    snippet: Text

    def pair(self) -> Pair:
        intent, origin = self.rewritten_intent.strip() or self.intent, f"stackoverflow/{self.question_id}"
        return Pair(id=self.question_id, intent=intent, code=self.snippet, origin=origin)


class Ds1000(Layout):
    marks = {"prompt", "reference_code", "code_context"}

    prompt: Text
    reference_code: Text
    code_context: str

    def pair(self) -> Pair:
        tests = f"{self.code_context}\ntest_execution({TEXT_MARK})\n"
        code = self.reference_code
        if code.startswith(" ") and not parses(code):  # The rest of a function that the prompt opens.
            code = textwrap.dedent(code)
            tests = f"import textwrap\n{tests}".replace(TEXT_MARK, f"textwrap.indent({TEXT_MARK}, '    ')")
        imports = re.findall(r"^(?:import|from) [\w., ]+$", self.prompt, re.MULTILINE)
        return Pair(intent=self.prompt, code=code, tests=tests, context="\n".join(filter(parses, imports)))


class HumanEval(Layout):
    """With HumanEval+ and MBPP+, whose further inputs are not run."""

    marks = {"task_id", "prompt", "canonical_solution", "entry_point"}

    task_id: str
    prompt: Text
    canonical_solution: Text
    entry_point: str
    test: MaybeText = ""
    assertion: MaybeText = ""

    def pair(self) -> Pair:
        if self.assertion:
            lines = self.prompt.strip().strip('"').strip().splitlines()
            intent = "\n".join(line for line in lines if not line.startswith("assert "))
            pair = Pair(id=self.task_id, intent=intent, code=self.canonical_solution, tests=self.assertion)
            return pair.model_copy(update={"origin": self.task_id.lower()})
        tests = self.test and f"{self.test}\ncheck({self.entry_point})\n"
        code = self.prompt + self.canonical_solution
        return Pair(id=self.task_id, intent=self.prompt, code=code, tests=tests)


class Named(Layout):
    """CodeAlpaca, and any other table whose columns have the usual names."""

    id: MaybeText = Field("", validation_alias=AliasChoices("id", "task_id"))
    intent: Text = Field(validation_alias=AliasChoices(*INTENT_COLUMNS))
    input: MaybeText = ""
    code: Text = Field(validation_alias=AliasChoices(*CODE_COLUMNS))
    tests: Texts = Field([], validation_alias=AliasChoices(*TEST_COLUMNS))

    @classmethod
    def fits(cls, columns: Collection[str]) -> bool:
        return all(set(names) & set(columns) for names in (INTENT_COLUMNS, CODE_COLUMNS))

    def pair(self) -> Pair:
        given = "" if re.fullmatch(r"\W*no ?input\W*", self.input, re.IGNORECASE) else self.input.strip()
        pair = _from_reply("\n\n".join(filter(None, [self.intent.strip(), given])), self.code)
        rest = {"id": self.id.strip(), "tests": "\n".join(self.tests), "columns": self.other_columns()}
        return pair.model_copy(update=rest)


LAYOUTS: tuple[type[Layout], ...] = (Chat, Mbpp, Odex, Conala, Ds1000, HumanEval, Named)


def _from_reply(intent: str, reply: str) -> Pair:
    block = ONE_FENCE.fullmatch(reply)
    if block and block["fence"] not in block["code"]:
        language = block["language"].lower() or ("python" if parses(block["code"]) else "")
        return Pair(intent=intent, code=block["code"], language={"py": "python"}.get(language, language))
    is_other = OTHER_LANGUAGE.search(intent) and "python" not in intent.lower()
    is_python = parses(reply) and (not is_other or _can_only_be_python(reply))
    return Pair(intent=intent, code=reply, language="python" if is_python else "unknown")


def _can_only_be_python(code: str) -> bool:
    """Imports alone may be Java's."""
    body = parse(code).body
    imports = sum(isinstance(statement, ast.Import) for statement in body)
    return 0 < imports < len(body) or any(isinstance(each, FunctionNode | ast.ImportFrom) for each in body)
