package dev.tensorgauge.internal;

import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;

/** Prompts that no cache has seen. The words are short and common, so that most tokenizers make one token of each. */
public final class RandomWords {
    /** The length of a prompt, unless the run gives one. */
    public static final int USUAL_COUNT = 128;

    private static final String[] WORDS =
            ("time year people way day man thing woman life child world school state family"
                            + " student group country problem hand part place case week company system program question work"
                            + " number night point home water room mother area money story fact month lot right study book eye"
                            + " job word business issue side kind head house service friend father power hour game line end"
                            + " member law car city name team minute idea body back face level office door health person art"
                            + " war history party result change morning reason research girl moment air teacher force food"
                            + " music market sense plan class field road tree river table paper light color sound star fire"
                            + " land sea wind rain stone bird horse ship town garden window street letter voice heart price")
                    .split(" ", -1);

    private RandomWords() {}

    /** Never seeded: a second run must not repeat the first one's prompts. */
    public static String of(int count) {
        StringJoiner text = new StringJoiner(" ");
        ThreadLocalRandom.current().ints(count, 0, WORDS.length).forEach(word -> text.add(WORDS[word]));
        return text.toString();
    }
}
