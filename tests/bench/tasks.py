"""What each pretrained model is for: a task runs its ONNX files on real input, and gives the answer."""

import subprocess
import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.cbook
import matplotlib.image
import numpy as np
import tokenizers
import transformers as hf
from numpy.typing import NDArray
from sessions import open_session

Arrays = dict[str, NDArray[Any]]
Results = list[list[NDArray[Any]]]  # the outputs of each step
SPOKEN = ["The weather is fine today, and the children are playing in the garden.", "Please close the window."]
PROMPTS = ["The capital of France is", "Once upon a time, in a small village by the sea, there lived"]
SENTENCES = [
    "A man is eating a piece of bread.",
    "Stocks fell.",
    "Someone has lunch.",
    "The market dropped sharply after the bank raised its rates.",
]
NEW_TOKENS = 20


class Session:
    """Runs a model with ONNX Runtime's own optimizations off, and keeps every feed and result for comparison."""

    def __init__(self, path: Path) -> None:
        self.inner = open_session(path, optimizing=False)
        self.feeds: list[Arrays] = []
        self.results: Results = []

    def __call__(self, values: Arrays) -> Arrays:
        self.feeds.append({value.name: values[value.name] for value in self.inner.get_inputs()})
        self.results.append(self.inner.run(None, self.feeds[-1]))
        return dict(zip((v.name for v in self.inner.get_outputs()), self.results[-1], strict=True))


def next_step(values: Arrays, outputs: Arrays) -> Arrays:
    """Feeds back the caches and the likeliest token."""
    caches = {name.replace("present", "past"): value for name, value in outputs.items()}
    return {**values, **caches, "input_ids": outputs["logits"][:, -1:].argmax(-1)}


def speak(text: str, rate: int) -> NDArray[Any]:
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", file.name, text], check=True)
        with wave.open(file.name) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 2**15
            length = len(samples) * rate // sound.getframerate()
    return np.asarray(np.fft.irfft(np.fft.rfft(samples), length) * length / len(samples))


def transcribe(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    encoder, decoder, decoder_with_past = sessions
    processor = hf.WhisperProcessor.from_pretrained(name)
    rate, tokenizer = processor.feature_extractor.sampling_rate, processor.tokenizer
    values = encoder(processor([speak(text, rate) for text in SPOKEN], sampling_rate=rate, return_tensors="np"))
    start = tokenizer.convert_tokens_to_ids(["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"])
    values["input_ids"] = np.array([start] * len(SPOKEN))
    steps = []
    for session in [decoder] + [decoder_with_past] * (NEW_TOKENS - 1):
        values = next_step(values, session(values))
        steps.append(values["input_ids"])
    tokens = np.hstack(steps).tolist()
    return tokens, tokenizer.decode(tokens[0]).partition(tokenizer.eos_token)[0]


def continue_text(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The shorter prompt is padded on the left, and the first step has an empty cache."""
    (session,) = sessions
    tokenizer = hf.AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    values = dict(tokenizer(PROMPTS, padding=True, return_tensors="np"))
    values["position_ids"] = np.maximum(values["attention_mask"].cumsum(-1) - 1, 0)
    for cache in (value for value in session.inner.get_inputs() if value.name.startswith("past")):
        values[cache.name] = np.zeros((len(PROMPTS), cache.shape[1], 0, cache.shape[3]), np.float32)
    steps = []
    for _ in range(NEW_TOKENS):
        values = next_step(values, session(values))
        values["attention_mask"] = np.pad(values["attention_mask"], [(0, 0), (0, 1)], constant_values=1)
        values["position_ids"] = values["position_ids"][:, -1:] + 1
        steps.append(values["input_ids"])
    tokens = np.hstack(steps).tolist()
    return tokens, PROMPTS[0] + tokenizer.decode(tokens[0])


def pair_sentences(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """Finds each sentence's nearest neighbour, in a batch padded on the right."""
    tokenizer = tokenizers.Tokenizer.from_pretrained(name)
    tokenizer.enable_padding()
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    encoded = tokenizer.encode_batch(SENTENCES)
    values = {key: np.array([getattr(row, field) for row in encoded]) for key, field in fields.items()}
    vectors = (sessions[0](values)["last_hidden_state"] * values["attention_mask"][..., None]).sum(1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T).argsort()[:, -2].tolist()
    return nearest, f"{SENTENCES[0]} ~ {SENTENCES[nearest[0]]}"


def classify(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The five likeliest classes of the portrait among Matplotlib's samples."""
    photograph = matplotlib.image.imread(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    processor = hf.AutoImageProcessor.from_pretrained(name, use_fast=False)
    best = (-sessions[0](processor(photograph, return_tensors="np"))["logits"][0]).argsort()[:5].tolist()
    return best, hf.AutoConfig.from_pretrained(name).id2label[best[0]]
