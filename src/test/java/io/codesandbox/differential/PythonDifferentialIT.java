package io.codesandbox.differential;

import java.util.Map;
import java.util.Random;

class PythonDifferentialIT extends DifferentialSuite {
    PythonDifferentialIT() {
        super(Interpreter.PYTHON, 4, 1);
    }

    @Override
    Program generate(String name, Random random) {
        return new Program(name, "main.py", new PythonGenerator(random).program(), Map.of());
    }
}
