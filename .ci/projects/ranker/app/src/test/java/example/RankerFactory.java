package example;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import java.util.List;
import org.apache.commons.csv.CSVFormat;

/** Needs another module of the build, and a library of the test scope. */
public class RankerFactory implements ModelFactory {
    @Override
    public Model create(List<String> arguments) {
        return Model.of("ranker", shape -> CSVFormat.DEFAULT.format("a", "b"), Scorer::score);
    }
}
