package dev.tensorgauge.internal;

/** Starts the threads of the library, none of which may keep a JVM alive. */
public final class Threads {
    private Threads() {}

    public static Thread daemon(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
