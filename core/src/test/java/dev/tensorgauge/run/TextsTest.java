package dev.tensorgauge.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextsTest {
    private static final List<String> TEXTS = List.of("One, with a comma", "Caf\u00e9; \"quoted\"", "Three");

    @TempDir
    Path folder;

    private Path file(String name, String content, Charset charset) throws IOException {
        return Files.write(folder.resolve(name), content.getBytes(charset));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void linesInAnyUsualEncoding(String charset) throws IOException {
        assertThat(Texts.read(file("t.txt", "\uFEFF" + String.join("\r\n\r\n", TEXTS), Charset.forName(charset))))
                .isEqualTo(TEXTS);
    }

    @ParameterizedTest
    @ValueSource(chars = {',', ';', '\t'})
    void aColumnAsARealWriterSavesIt(char separator) throws IOException {
        StringBuilder csv = new StringBuilder("Exported on Monday\r\n\r\n");
        var printer = CSVFormat.EXCEL.builder().setDelimiter(separator).get().print(csv);
        printer.printRecord("id", " Text ", "note");
        for (String text : TEXTS) {
            printer.printRecord(1, text, "two\nlines");
        }
        Path file = file("T.CSV", csv.toString(), StandardCharsets.UTF_8);
        assertThat(Texts.read(file)).isEqualTo(TEXTS);
        assertThat(Texts.read(file, "NOTE")).containsOnly("two\nlines");
    }

    @Test
    void jsonLinesOfObjectsOrStrings() throws IOException {
        assertThat(Texts.read(file(
                        "t.jsonl",
                        "{\"id\": 1, \"Text\": \"a\"}\n\n\"b\"\n{\"body\": \"c\"}\n",
                        StandardCharsets.UTF_8)))
                .containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "t.csv|a,b~1,2|none called 'text'",
                "t.csv|id,text~1,\"open|never closes",
                "t.csv|id,text~1,a,b|3 cells under 2",
                "t.txt|~|holds no text",
                "t.jsonl|{\"text\": 1}|expected a string",
                "t.jsonl|\"a\"~{oops|line 2"
            })
    void whatIsAmbiguousIsRefused(String name, String content, String message) throws IOException {
        Path file = file(name, content.replace('~', '\n'), StandardCharsets.UTF_8);
        assertThatIllegalArgumentException().isThrownBy(() -> Texts.read(file)).withMessageContaining(message);
    }
}
