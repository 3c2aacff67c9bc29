"""Writes the tiny checkpoints that every build runs, and what transformers computes from them and from real models.

    pip install torch transformers sentence-transformers
    python tools/make_references.py [tiny] [real]

No config value is a default, and norms and biases are random, so that a value read from the wrong place shows.
"""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, pre_tokenizers

ROOT = Path(__file__).resolve().parent.parent
TINY = ROOT / "engine/src/test/resources/tiny"
REAL = ROOT / "cli/src/test/resources/real"
TEXTS = (ROOT / "core/src/main/resources/dev/tensorgauge/run/texts.txt").read_text().splitlines()[:32]
VOCABULARY = 131
GREEDY_TOKENS = 32
LOGIT_STRIDE = 50

Json = dict[str, Any]

# Widths that no vector or block size divides, and lengths that cross the 64-token tiles of attention.
SIZES: Json = {"vocab_size": VOCABULARY, "num_hidden_layers": 2, "max_position_embeddings": 180}
SIZES |= {"hidden_size": 40, "intermediate_size": 77, "num_attention_heads": 4}
LLAMA3_ROPE: Json = {"rope_type": "llama3", "rope_theta": 5000.0, "factor": 6.0}
LLAMA3_ROPE |= {"low_freq_factor": 1.5, "high_freq_factor": 5.0, "original_max_position_embeddings": 48}


def tiny_models() -> dict[str, Any]:
    def rope(theta: float, **more: Any) -> Json:
        return {"rope_parameters": {"rope_type": "default", "rope_theta": theta} | more}

    bert = SIZES | {"layer_norm_eps": 0.03, "type_vocab_size": 3}
    grouped = SIZES | {"rms_norm_eps": 0.02, "num_key_value_heads": 2}
    distilbert: Json = {"dim": 40, "hidden_dim": 77, "n_heads": 2, "n_layers": 2, "activation": "relu"}
    distilbert |= {"vocab_size": VOCABULARY, "max_position_embeddings": 180}
    gpt2: Json = {"vocab_size": VOCABULARY, "n_embd": 40, "n_inner": 77, "n_layer": 2, "n_head": 4, "n_positions": 180}
    gpt2 |= {"layer_norm_epsilon": 0.03, "scale_attn_by_inverse_layer_idx": True, "activation_function": "gelu"}
    llama3 = grouped | {"rope_parameters": LLAMA3_ROPE, "head_dim": 72, "tie_word_embeddings": True}
    biased = grouped | rope(700.0, rope_type="linear", factor=3.0) | {"attention_bias": True, "mlp_bias": True}
    phi = SIZES | rope(900.0, partial_rotary_factor=0.4) | {"layer_norm_eps": 0.03, "hidden_act": "gelu_pytorch_tanh"}
    return {
        "bert": hf.BertModel(hf.BertConfig(**bert | {"hidden_act": "gelu_new"})),
        "roberta": hf.RobertaForMaskedLM(hf.RobertaConfig(**bert | {"pad_token_id": 3})),
        "xlm-roberta": hf.XLMRobertaModel(hf.XLMRobertaConfig(**bert | {"hidden_act": "silu"})),
        "distilbert": hf.DistilBertForMaskedLM(hf.DistilBertConfig(**distilbert)),
        "gpt2": hf.GPT2LMHeadModel(hf.GPT2Config(**gpt2)),
        "llama3": hf.LlamaForCausalLM(hf.LlamaConfig(**llama3)),
        "llama-v4": hf.LlamaForCausalLM(hf.LlamaConfig(**biased)),
        "qwen2": hf.Qwen2ForCausalLM(hf.Qwen2Config(**grouped | rope(300.0) | {"tie_word_embeddings": True})),
        "qwen3": hf.Qwen3ForCausalLM(hf.Qwen3Config(**grouped | rope(2000.0) | {"head_dim": 34})),
        "phi": hf.PhiForCausalLM(hf.PhiConfig(**phi)),
    }


def randomize(model: Any) -> None:
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            is_gain = parameter.ndim == 1 and name.endswith("weight")
            parameter.normal_(1.0 if is_gain else 0.0, 0.25)


def word_tokenizer() -> Tokenizer:
    splitter = pre_tokenizers.Whitespace()
    counts = Counter(word for text in TEXTS for word, _ in splitter.pre_tokenize_str(text))
    words = ["[0]", "[1]", "[2]", "[3]", "[UNK]"] + [word for word, _ in counts.most_common(VOCABULARY - 5)]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = splitter
    return tokenizer


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value) + "\n")


def write_pooling(folder: Path, pooling: Json, normalize: bool) -> None:
    stages = [("", "Transformer"), ("1_Pooling", "Pooling")] + ([("2_Normalize", "Normalize")] if normalize else [])
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for i, (path, kind) in enumerate(stages)
    ]
    write_json(folder / "modules.json", modules)
    write_json(folder / "1_Pooling/config.json", pooling)


def as_version_4(folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    rope = config.pop("rope_parameters")
    config |= {"rope_theta": rope["rope_theta"], "rope_scaling": {"type": rope["rope_type"], "factor": rope["factor"]}}
    config["torch_dtype"] = config.pop("dtype")
    write_json(folder / "config.json", config)


def numbers(values: torch.Tensor) -> list[float]:
    return [float(f"{value:.8g}") for value in values.flatten().tolist()]


def embed(model: str, ids: list[int], pooled_by_files: bool) -> torch.Tensor:
    batch = torch.tensor([ids])
    features = {"input_ids": batch, "attention_mask": torch.ones_like(batch)}
    if pooled_by_files:
        sentences = SentenceTransformer(model, device="cpu", model_kwargs={"dtype": torch.float32}).eval()
        embedding: torch.Tensor = sentences(features)["sentence_embedding"][0]
        return embedding
    states: torch.Tensor = hf.AutoModel.from_pretrained(model, dtype=torch.float32)(**features).last_hidden_state
    return states[0].mean(0)


def greedy(model: Any, prompt: list[int]) -> list[int]:
    """Without a cache, and past any end-of-text token."""
    ids = list(prompt)
    for _ in range(GREEDY_TOKENS):
        ids.append(int(model(torch.tensor([ids])).logits[0, -1].argmax()))
    return ids[len(prompt) :]


def through_blocks(weight: torch.Tensor, bits: int) -> torch.Tensor:
    """A matrix quantized and dequantized, as docs/formats.md defines int8 and int4."""
    lowest = -(1 << (bits - 1))
    blocks = []
    for block in weight.split(32, dim=1):
        extreme = block.gather(1, block.abs().argmax(1, keepdim=True))
        scale = (extreme / lowest).bfloat16().float()
        blocks.append(torch.floor(block / scale + 0.5).clamp(lowest, -lowest - 1) * scale)
    return torch.cat(blocks, dim=1)


def quantization_losses(folder: Path, tokenizer: Tokenizer) -> Json:
    def log_probabilities(bits: int | None) -> list[torch.Tensor]:
        model = hf.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        for parameter in model.parameters():
            if bits and parameter.ndim == 2:
                parameter.copy_(through_blocks(parameter, bits))
        return [model(torch.tensor([ids])).logits[0].double().log_softmax(-1) for ids in texts]

    def perplexity(logs: list[torch.Tensor]) -> float:
        picked = [each[range(len(ids) - 1), ids[1:]] for each, ids in zip(logs, texts, strict=True)]
        return float(torch.cat(picked).mean().neg().exp())

    texts = [tokenizer.encode(text).ids for text in TEXTS]
    reference = log_probabilities(None)
    losses = {}
    for bits in (8, 4):
        candidate = log_probabilities(bits)
        p, q = torch.cat(reference), torch.cat(candidate)
        losses[f"int{bits}"] = {
            "kl": float((p.exp() * (p - q)).sum(-1).mean()),
            "top1": float((p.argmax(-1) == q.argmax(-1)).double().mean()),
            "perplexity": perplexity(candidate),
            "perplexity_ratio": perplexity(candidate) / perplexity(reference),
        }
    return losses


def make_tiny() -> None:
    shutil.rmtree(TINY, ignore_errors=True)
    torch.manual_seed(7)
    tokenizer = word_tokenizer()
    dtypes = {"xlm-roberta": torch.float16, "distilbert": torch.bfloat16, "qwen2": torch.bfloat16, "phi": torch.float16}
    all_modes = ["lasttoken", "cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean"]
    flags = {"word_embedding_dimension": 40, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}
    for name, model in tiny_models().items():
        folder = TINY / name
        randomize(model)
        model.to(dtypes.get(name, torch.float32))
        model.save_pretrained(folder, max_shard_size="80KB" if name in ("roberta", "qwen3") else "1GB")
        (folder / "generation_config.json").unlink(missing_ok=True)
        if name in ("bert", "xlm-roberta", "llama3"):
            hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[0]").save_pretrained(folder)
        if name == "bert":
            write_pooling(folder, flags, normalize=True)
        if name == "xlm-roberta":
            write_pooling(folder, {"embedding_dimension": 40, "pooling_mode": all_modes}, normalize=False)
        if name == "llama-v4":
            as_version_4(folder)
        inputs = [torch.randint(4, VOCABULARY, (length,)).tolist() for length in (1, 7, 70, 141)]
        inputs[1][3] = 3  # RoBERTa's padding id, which takes no position
        expected: Json = {"ids": inputs}
        if model.can_generate():
            decoder = hf.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
            expected["outputs"] = [numbers(decoder(torch.tensor([ids])).logits[0, -1]) for ids in inputs]
            expected["greedy"] = [greedy(decoder, ids) for ids in inputs]
        else:
            has_files = (folder / "modules.json").exists()
            expected["outputs"] = [numbers(embed(str(folder), ids, has_files)) for ids in inputs]
        if name == "llama3":
            expected["losses"] = quantization_losses(folder, tokenizer)
        write_json(folder / "expected.json", expected)


def make_real() -> None:
    text = "The café's naïve owner priced 3 crêpes at €12.50. " + TEXTS[1]
    encoders = ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2", "google-bert/bert-base-uncased"]
    for name in [*encoders, "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]:
        ids = hf.AutoTokenizer.from_pretrained(name)(text).input_ids
        expected: Json = {"text": text, "ids": ids}
        if name in encoders:
            expected |= {"stride": 1, "output": numbers(embed(name, ids, "bert-base" not in name))}
        else:
            decoder = hf.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
            logits = decoder(torch.tensor([ids])).logits[0, -1]
            expected |= {"stride": LOGIT_STRIDE, "output": numbers(logits[::LOGIT_STRIDE])}
            expected["greedy"] = greedy(decoder, ids)
        write_json(REAL / f"{name.split('/')[1]}.json", expected)


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for part in sys.argv[1:] or ["tiny", "real"]:
        {"tiny": make_tiny, "real": make_real}[part]()
