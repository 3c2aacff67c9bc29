/** Text input through Hugging Face's own tokenizers. */
@NullMarked
package dev.tensorgauge.tokenizers;

import org.jspecify.annotations.NullMarked;
