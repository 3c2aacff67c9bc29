"""A native llama.cpp on a Llama checkpoint with tied embeddings: llamacpp.py REPOSITORY F16|Q8_0|Q4_0 THREADS."""

import ctypes
import sys
import time
from typing import Any

import llama_cpp as llama
from gguf_file import convert
from protocol import median_millis, serve


class Context:
    def __init__(self, model: Any, threads: int, flash_attention: bool) -> None:
        settings = llama.llama_context_default_params()
        settings.n_ctx = 256
        settings.n_threads = settings.n_threads_batch = threads
        settings.flash_attn_type = int(flash_attention)
        self.handle = llama.llama_init_from_model(model, settings)

    def feed(self, ids: list[int]) -> Any:
        tokens = (llama.llama_token * len(ids))(*ids)
        if llama.llama_decode(self.handle, llama.llama_batch_get_one(tokens, len(ids))) != 0:
            raise RuntimeError("llama_decode failed")
        return llama.llama_get_logits_ith(self.handle, -1)

    def prefill(self, ids: list[int]) -> Any:
        llama.llama_memory_clear(llama.llama_get_memory(self.handle), False)
        return self.feed(ids)

    def prefill_millis(self, ids: list[int]) -> float:
        return median_millis(lambda: self.prefill(ids))

    def decode_millis(self, count: int, prompt: list[int]) -> float:
        """Choosing each token is left out, in its favour."""
        self.prefill(prompt)
        start = time.perf_counter()
        for step in range(count):
            self.feed([1000 + step])
        return 1000 * (time.perf_counter() - start) / count


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def silence(level: int, text: bytes, data: ctypes.c_void_p) -> None:
    pass


def main() -> None:
    repository, kind, threads = sys.argv[1:]
    llama.llama_log_set(silence, ctypes.c_void_p())
    llama.llama_backend_init()
    features = llama.llama_print_system_info().decode()
    if not any(feature in features for feature in ("AVX2 = 1", "NEON = 1")):
        sys.exit(f"this llama.cpp was not built for this CPU: {features}")
    model = llama.llama_model_load_from_file(bytes(convert(repository, kind)), llama.llama_model_default_params())
    vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))

    # It gets whichever attention is faster, for each kind of work.
    contexts = [Context(model, int(threads), flash) for flash in (False, True)]
    sample = list(range(1000, 1128))
    prefiller = min(contexts * 2, key=lambda context: context.prefill_millis(sample))
    decoder = min(contexts * 3, key=lambda context: context.decode_millis(16, sample[:16]))
    serve(
        {
            "logits": lambda ids: decoder.prefill(ids)[:vocabulary],
            "prefill": lambda ids: [prefiller.prefill_millis(ids)],
            "decode": lambda numbers: [decoder.decode_millis(numbers[0], numbers[1:])],
        }
    )


if __name__ == "__main__":
    main()
