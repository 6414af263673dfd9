"""What each pretrained model is for: a task runs its ONNX files on real input, and gives the answer."""

import json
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
from huggingface_hub import hf_hub_download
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
PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
KOKORO_HOP = 5  # samples to a frame of its harmonics
LISTENER = "openai/whisper-tiny"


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


def next_step(values: Arrays, outputs: Arrays, past: str = "past") -> Arrays:
    """Feeds back the caches and the likeliest token."""
    caches = {name.replace("present", past): value for name, value in outputs.items()}
    return {**values, **caches, "input_ids": outputs["logits"][:, -1:].argmax(-1)}


def resampled(samples: NDArray[Any], old_rate: int, rate: int) -> NDArray[Any]:
    length = len(samples) * rate // old_rate
    return np.asarray(np.fft.irfft(np.fft.rfft(samples), length) * length / len(samples))


def speak(text: str, rate: int) -> NDArray[Any]:
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", file.name, text], check=True)
        with wave.open(file.name) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 2**15
            return resampled(samples, sound.getframerate(), rate)


def phonemes(text: str) -> str:
    command = ["espeak-ng", "-v", "en-us", "-q", "--ipa", text]
    clauses = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout.strip().splitlines()
    return ", ".join(map(str.strip, clauses)) + "."


def heard(sounds: list[NDArray[Any]], rate: int) -> tuple[object, str]:
    """The length of each sound, and the words that Whisper hears in it, run by PyTorch."""
    listen = hf.pipeline("automatic-speech-recognition", LISTENER, device="cpu")
    clips = [resampled(sound, rate, listen.feature_extractor.sampling_rate) for sound in sounds]
    texts = [listen(clip, generate_kwargs={"language": "en", "num_beams": 1})["text"] for clip in clips]
    return (list(map(len, sounds)), texts), texts[0]


def empty_caches(session: Session, batch: int) -> Arrays:
    caches = (value for value in session.inner.get_inputs() if value.name.startswith("past"))
    return {cache.name: np.zeros((batch, cache.shape[1], 0, cache.shape[3]), np.float32) for cache in caches}


def published_json(name: str, file: str) -> Any:
    return json.loads(Path(hf_hub_download(name, file)).read_bytes())


def portrait() -> NDArray[Any]:
    """It is among Matplotlib's samples."""
    return np.asarray(matplotlib.image.imread(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))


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
    values |= empty_caches(session, len(PROMPTS))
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
    """The five likeliest classes of the portrait."""
    processor = hf.AutoImageProcessor.from_pretrained(name, use_fast=False)
    best = (-sessions[0](processor(portrait(), return_tensors="np"))["logits"][0]).argsort()[:5].tolist()
    return best, hf.AutoConfig.from_pretrained(name).id2label[best[0]]


def detect(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The likeliest class of each query, in the portrait and in a strip of it, which is padded."""
    processor = hf.AutoImageProcessor.from_pretrained(name, use_fast=False, size={"max_height": 480, "max_width": 480})
    logits = sessions[0](processor([portrait(), portrait()[:, 100:400]], return_tensors="np"))["logits"]
    classes, labels = logits.argmax(-1).tolist(), hf.AutoConfig.from_pretrained(name).id2label
    return classes, ", ".join(labels[found] for found in classes[0] if found in labels)  # the last class is no object


def spell(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The likeliest letter of each frame. The shorter sound is padded with silence."""
    processor = hf.Wav2Vec2Processor.from_pretrained(name)
    rate = processor.feature_extractor.sampling_rate
    values = processor([speak(text, rate) for text in SPOKEN], sampling_rate=rate, padding=True, return_tensors="np")
    letters = sessions[0](values)["logits"].argmax(-1).tolist()
    return letters, processor.decode(letters[0])


def translate(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The first step takes the decoder's branch without a past, which alone gives the encoder's caches."""
    encoder, decoder = sessions
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    source = tokenizer([f"translate English to German: {text}" for text in SPOKEN], padding=True, return_tensors="np")
    values = empty_caches(decoder, len(SPOKEN)) | {
        "encoder_hidden_states": encoder(source)["last_hidden_state"],
        "encoder_attention_mask": source["attention_mask"],
        "input_ids": np.full((len(SPOKEN), 1), tokenizer.pad_token_id),
    }
    steps = []
    for step in range(NEW_TOKENS):
        outputs = decoder(values | {"use_cache_branch": np.array([step > 0])})
        kept = {key: value for key, value in outputs.items() if step == 0 or ".encoder." not in key}
        values = next_step(values, kept, "past_key_values")
        steps.append(values["input_ids"])
    tokens = np.hstack(steps).tolist()
    return tokens, tokenizer.decode(tokens[0]).partition(tokenizer.eos_token)[0]


def say_with_piper(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """Both noise scales are 0, so that what the random operators draw does not reach the sound."""
    voice = published_json(name, f"{PIPER_VOICE}.json")
    sounds = []
    for text in SPOKEN:
        marks = "_".join(f"^{phonemes(text)}$")  # a start, an end, and a pad between any two
        ids = np.array([[number for mark in marks for number in voice["phoneme_id_map"][mark]]])
        values = {"input": ids, "input_lengths": np.array([ids.size]), "scales": np.array([0, 1, 0], np.float32)}
        sounds.append(sessions[0](values)["output"].ravel())
    return heard(sounds, voice["audio"]["sample_rate"])


def say_with_kokoro(name: str, sessions: Sequence[Session]) -> tuple[object, str]:
    """The length of the sound. Seeded noise stands for a voice's style, so there are no words to hear."""
    whole, cut = sessions
    numbers, random = published_json(name, "tokenizer.json")["model"]["vocab"], np.random.default_rng(0)
    values = {
        "input_ids": np.array([[numbers[mark] for mark in f"${phonemes(SPOKEN[1])}$"]]),
        "style": 0.2 * random.standard_normal((1, 256), np.float32),
        "speed": np.ones(1, np.float32),
    }
    length = whole(values)["waveform"].size
    harmonics = cut.inner.get_inputs()[-1]
    noise = 0.1 * random.standard_normal((1, harmonics.shape[1], length // KOKORO_HOP + 1), np.float32)
    cut(values | {harmonics.name: noise})
    return length, f"{length} samples"
