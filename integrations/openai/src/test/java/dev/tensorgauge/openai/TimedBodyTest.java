package dev.tensorgauge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.model.TokenSink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;

class TimedBodyTest implements Flow.Subscriber<ByteBuffer> {
    private final List<String> events = new ArrayList<>();

    private final TimedBody body = new TimedBody("\"é\"", new TokenSink() {
        @Override
        public void token() {
            events.add("token");
        }

        @Override
        public void sending() {
            events.add("start");
        }
    });

    @Test
    void theTimeStartsBeforeTheFirstByte() {
        body.subscribe(this);
        body.leaves();
        assertThat(events).containsExactly("start", "\"é\"", "end");
        assertThat(body.contentLength()).isEqualTo(4);
    }

    @Test
    void theWaitForAConnectionIsTimed() {
        body.leaves();
        events.add("connected");
        body.subscribe(this);
        assertThat(events).containsExactly("start", "connected", "\"é\"", "end");
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(ByteBuffer bytes) {
        events.add(UTF_8.decode(bytes).toString());
    }

    @Override
    public void onError(Throwable error) {
        events.add(error.toString());
    }

    @Override
    public void onComplete() {
        events.add("end");
    }
}
