package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;

/**
 * How an encoded panel lies in an {@code int[]}: as one forward stream, which is what memory delivers fastest.
 *
 * <p>A <em>line</em> is 16 words, one cache line. The fields of word j belong to columns j, j + 16, j + 32 and j + 48,
 * so a vector of words turns into vectors of adjacent columns by shifts alone, with no shuffle.
 *
 * <ul>
 *   <li>fp16 and bf16: a row is two lines. The first has columns 0 to 31, and the second the rest.
 *   <li>int8: a block is its scales, laid out as a bf16 row, and then a line for each of its 32 rows.
 *   <li>int4: the same, but a line has an even row in the low halves of its words and the next row in the high halves.
 *       Its codes are stored plus 8, so that a mask alone cuts one out.
 * </ul>
 */
final class PanelLayout {
    static final int LINE = 16;
    static final int HALF_ROW = 2 * LINE;

    static final int INT4_OFFSET = 8;

    private PanelLayout() {}

    /** A code as it is stored, in the low bits. */
    static int field(Encoding encoding, int code) {
        return (encoding == Encoding.INT4 ? code + INT4_OFFSET : code) & ((1 << encoding.bits()) - 1);
    }

    static int blockWords(Encoding encoding) {
        return (encoding.hasScales() ? HALF_ROW : 0) + Encoding.BLOCK * 2 * encoding.bits();
    }

    /** The word of a code, from the start of its block. */
    static int word(Encoding encoding, int rowInBlock, int column) {
        return switch (encoding) {
            case INT8 -> HALF_ROW + rowInBlock * LINE + column % LINE;
            case INT4 -> HALF_ROW + rowInBlock / 2 * LINE + column % LINE;
            default -> rowInBlock * HALF_ROW + column / HALF_ROW * LINE + column % LINE;
        };
    }

    /** The lowest bit of a code in its word. */
    static int shift(Encoding encoding, int rowInBlock, int column) {
        return switch (encoding) {
            case INT8 -> column / LINE * 8;
            case INT4 -> rowInBlock % 2 * 16 + column / LINE * 4;
            default -> column / LINE % 2 * 16;
        };
    }

    /** One decoded value of the block that starts at a word. */
    static float value(Encoding encoding, int[] words, int blockAt, int rowInBlock, int column) {
        int unused = Integer.SIZE - encoding.bits();
        int top = words[blockAt + word(encoding, rowInBlock, column)] << (unused - shift(encoding, rowInBlock, column));
        int code = encoding == Encoding.INT4 ? (top >>> unused) - INT4_OFFSET : top >> unused;
        return encoding.hasScales() ? code * value(Encoding.BF16, words, blockAt, 0, column) : encoding.valueOf(code);
    }
}
