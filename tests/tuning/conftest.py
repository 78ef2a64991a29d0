import json

import pytest
import torch
import transformers
import yaml

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
NAMES = ["apple", "birch", "cedar", "daisy", "elder", "fern", "grape", "hazel"]


def samples_of(name):
    """Replies of unequal length, so that a mean over samples differs from one over tokens."""
    replies = {
        "tree": f"```\n.\n└── {name}.py\n```",
        "sketch": f'```python\ndef {name}(text):\n    raise NotImplementedError("TODO")\n```'
        + "\n#" * len(name),
    }
    return [
        {
            "messages": [
                {"role": "user", "content": f"Write the {task} of {name}."},
                {"role": "assistant", "content": reply},
            ],
            "repository": name,
            "task": task,
            "profile": "paper",
            "context_tokens": 2048,
        }
        for task, reply in replies.items()
    ]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a tiny model, threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for split, names in {"train": NAMES[:6], "validation": NAMES[6:]}.items():
        lines = (json.dumps(sample) + "\n" for name in names for sample in samples_of(name))
        (folder / f"{split}.jsonl").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A Llama of 100,000 random weights."""
    folder = tmp_path_factory.mktemp("base")
    texts = [message["content"] for sample in samples_of("x") for message in sample["messages"]]
    tokenizer = transformers.Qwen2Tokenizer().train_new_from_iterator(
        texts, vocab_size=320, new_special_tokens=["<|im_start|>", "<|im_end|>"], show_progress=False
    )
    tokenizer.chat_template, tokenizer.eos_token = TEMPLATE, "<|im_end|>"
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=2048,
        initializer_range=0.05,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def recipe_in(base, data):
    def write(folder, **changes):
        fields = {"model": str(base), "data": str(data), "out": str(folder / "run"), "device": "cpu"}
        fields |= {"max_tokens": 256, "precision": "fp32", "learning_rate": 0.01, "max_steps": 6}
        folder.mkdir(exist_ok=True)
        (folder / "recipe.yaml").write_text(yaml.safe_dump(fields | {"batch_size": 2} | changes))
        return folder / "recipe.yaml"

    return write
