"""The models in PyTorch.

`pytorch.py record` writes tests/reference.json, which the tests compare with.
`pytorch.py serve` is PyTorch's side of the `compare` program, which describes the protocol.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
import torch.nn.functional as F
import transformers
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

HERE = Path(__file__).parent
PROMPT = "Alan Turing proposed that a machine could be said to think if"
# A reference holds one logit in this many.
LOGIT_STEP = 97
MAX_TOKENS = 256
BATCH = 32


def download(name: str, *others: str) -> Path:
    """The folder of a model on the hub."""
    paths = [hf_hub_download(name, file) for file in ("config.json", "model.safetensors", *others)]
    return Path(paths[0]).parent


class Gpt2:
    def __init__(self, folder: Path) -> None:
        self.model: Any = transformers.GPT2LMHeadModel.from_pretrained(folder)

    def forward(self, tokens: list[int], cache: Any = None) -> tuple[torch.Tensor, Any]:
        """The logits of the next token, and the cache."""
        output = self.model(torch.tensor([tokens]), cache=cache, use_cache=True, logits_to_keep=1)
        return output.logits[0, -1], output.cache

    def decode(self, logits: torch.Tensor, cache: Any, steps: int) -> tuple[list[int], torch.Tensor]:
        """The likeliest tokens, and the logits after the last."""
        tokens = []
        for _ in range(steps):
            tokens.append(int(logits.argmax()))
            logits, cache = self.forward(tokens[-1:], cache)
        return tokens, logits


class MiniLm:
    def __init__(self, folder: Path) -> None:
        self.model: Any = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def embed(self, sentences: list[str]) -> torch.Tensor:
        """Unit vectors, from batches of sentences of about one length."""
        tokens = [torch.tensor(encoding.ids) for encoding in self.tokenizer.encode_batch_fast(sentences)]
        order = sorted(range(len(tokens)), key=lambda n: len(tokens[n]))
        vectors = torch.empty(len(tokens), self.model.config.hidden_size)
        for start in range(0, len(order), BATCH):
            places = order[start : start + BATCH]
            batch = torch.nn.utils.rnn.pad_sequence([tokens[n] for n in places], batch_first=True)
            real = torch.arange(batch.shape[1]) < torch.tensor([[len(tokens[n])] for n in places])
            x = self.model(batch, attention_mask=real).last_hidden_state
            vectors[places] = F.normalize((x * real.unsqueeze(-1)).sum(1))
        return vectors


def resnet(folder: Path) -> Any:
    return timm.create_model(f"local-dir:{folder}", pretrained=True).eval()


def pattern(height: int, width: int) -> torch.Tensor:
    """A picture of rings and stripes, which the tests draw too."""
    i, j, c = torch.meshgrid(torch.arange(height), torch.arange(width), torch.arange(3), indexing="ij")
    return ((i - 90) ** 2 + (j - 130) ** 2) // (40 + 25 * c) % 200 + (i + 2 * j) // 16 % 2 * 55


def prepare(picture: torch.Tensor, config: dict[str, Any]) -> torch.Tensor:
    """timm's transform, in floating point throughout."""
    side, sizes = config["input_size"][1], picture.shape[:2]
    scaled = [size * int(side / config["crop_pct"]) // min(sizes) for size in sizes]
    x = F.interpolate(picture.permute(2, 0, 1)[None].float(), scaled, mode="bicubic", antialias=True)
    top, left = (round((size - side) / 2) for size in scaled)
    x = x[..., top : top + side, left : left + side].clamp(0, 255) / 255
    mean, deviation = (torch.tensor(config[name])[:, None, None] for name in ("mean", "std"))
    return (x - mean) / deviation


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 5) for value in values.flatten().tolist()]


def record() -> None:
    reference: dict[str, Any] = {"versions": {m.__name__: m.__version__ for m in (torch, transformers, timm)}}
    for name in ("openai-community/gpt2", "distilbert/distilgpt2"):
        folder = download(name, "tokenizer.json")
        gpt2, tokenizer = Gpt2(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
        first, cache = gpt2.forward(tokenizer.encode(PROMPT).ids)
        tokens, last = gpt2.decode(first, cache, 50)
        reference[name] = {
            "prompt": PROMPT,
            "tokens": tokens,
            "text": tokenizer.decode(tokens),
            "logit_step": LOGIT_STEP,
            "first_logits": rounded(first[::LOGIT_STEP]),
            "last_logits": rounded(last[::LOGIT_STEP]),
        }

    name = "sentence-transformers/all-MiniLM-L6-v2"
    lines = (HERE / "sentences.txt").read_text(encoding="utf-8").splitlines()
    sentences = [lines[2], " ".join(lines + lines[:4]), "Hello", lines[-1], " ".join(lines[:3])]
    vectors = MiniLm(download(name, "tokenizer.json")).embed(sentences)
    reference[name] = {"sentences": sentences, "vectors": rounded(vectors)}

    name = "timm/resnet18.a1_in1k"
    model = resnet(download(name))
    # One picture shrinks, and the other grows.
    reference[name] = [
        {"size": size, "logits": rounded(model(prepare(pattern(*size), model.pretrained_cfg)))}
        for size in ((389, 517), (201, 150))
    ]

    entries = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in reference.items())
    (HERE / "tests/reference.json").write_text(f"{{\n{entries}\n}}\n")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def serve() -> None:
    job = json.loads(sys.stdin.readline())
    gpt2, minilm = Gpt2(Path(job["gpt2"])), MiniLm(Path(job["minilm"]))
    picture = torch.tensor(job["picture"]).reshape(1, 224, 224, 3).permute(0, 3, 1, 2)
    layouts = [
        (resnet(job["resnet"]).to(memory_format=layout), picture.clone(memory_format=layout))
        for layout in (torch.contiguous_format, torch.channels_last)
    ]

    def run(row: str) -> list[tuple[float, Any]]:
        if row == "prefill":
            return [timed(lambda: gpt2.forward(job["prompt"])[0])]
        if row == "decode":
            logits, cache = gpt2.forward(job["prompt"])
            return [timed(lambda: gpt2.decode(logits, cache, job["steps"])[0])]
        if row == "sentences":
            return [timed(lambda: minilm.embed(job["sentences"]))]
        return [timed(partial(model, x)) for model, x in layouts]

    print(flush=True)
    for line in sys.stdin:
        row = json.loads(line)
        seconds, result = min(run(row) + run(row), key=lambda timing: timing[0])
        print(
            json.dumps({"seconds": seconds, "result": torch.as_tensor(result).flatten().tolist()}), flush=True
        )


if __name__ == "__main__":
    commands = {"record": record, "serve": serve}
    if len(sys.argv) != 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.inference_mode():
        commands[sys.argv[1]]()
