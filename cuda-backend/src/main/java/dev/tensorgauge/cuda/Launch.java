package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;
import java.util.List;
import java.util.stream.Stream;

/** One piece of work for the device, with addresses that are not yet pointers. */
sealed interface Launch {
    /** All that it reads or writes. */
    Stream<Address> addresses();

    /** One of our kernels. Each argument is an {@link Address}, an Integer, a Float, an enum or a {@link Struct}. */
    record Kernel(String name, Grid grid, List<Object> arguments) implements Launch {
        Kernel(String name, Grid grid, Object... arguments) {
            this(name, grid, List.of(arguments));
        }

        @Override
        public Stream<Address> addresses() {
            return arguments.stream()
                    .flatMap(argument -> Struct.fieldsOf(argument).stream())
                    .filter(Address.class::isInstance)
                    .map(Address.class::cast);
        }
    }

    /** Row-major matrices, with so many elements from one row to the next, and from one matrix to the next. */
    record Operand(Address address, int pitch, long stride) {
        Operand(Address address, int pitch) {
            this(address, pitch, 0);
        }
    }

    /** A product of [rows, depth] and [depth, columns], for each of so many pairs of matrices. */
    record Sizes(int rows, int depth, int columns, int count) {}

    /** cuBLAS's {@code out = left * right}, summed and stored in fp32. With {@code transposed}, right is stored so. */
    record Product(Encoding encoding, Operand left, Operand right, boolean transposed, Operand out, Sizes sizes)
            implements Launch {
        @Override
        public Stream<Address> addresses() {
            return Stream.of(left, right, out).map(Operand::address);
        }
    }
}
