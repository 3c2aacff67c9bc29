/** Models that a server offers through OpenAI's HTTP API, as vLLM, llama-server, Ollama and many hosts do. */
@NullMarked
package dev.tensorgauge.openai;

import org.jspecify.annotations.NullMarked;
