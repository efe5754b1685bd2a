package io.codesandbox.differential;

import java.util.Map;
import java.util.Random;

class PythonDifferentialIT extends DifferentialSuite {
    PythonDifferentialIT() {
        super(Interpreter.PYTHON, 2, 1);
    }

    @Override
    Program generate(String name, Random random) {
        StringBuilder source = new StringBuilder("total = 1\n");
        for (int i = 0; i < 10; i++) {
            source.append(random.nextInt(4) == 0 ? "# %%\n" : "")
                    .append("total %c= %d\nprint(total)\n"
                            .formatted("+-*/%".charAt(random.nextInt(5)), random.nextInt(9)));
        }
        return new Program(name, "main.py", "print('start')\n" + source, Map.of());
    }
}
