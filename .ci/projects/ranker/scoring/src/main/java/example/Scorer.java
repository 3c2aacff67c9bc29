package example;

public final class Scorer {
    private static final int ROUNDS = 100_000;

    public static long score(String text) {
        long score = text.hashCode();
        for (int round = 0; round < ROUNDS; round++) {
            score = score * 31 + (score >>> 7);
        }
        return score;
    }
}
