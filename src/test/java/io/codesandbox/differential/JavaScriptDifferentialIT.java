package io.codesandbox.differential;

import java.util.Random;

class JavaScriptDifferentialIT extends DifferentialSuite {
    JavaScriptDifferentialIT() {
        super(Interpreter.JAVASCRIPT, 6, 2);
    }

    @Override
    Program generate(String name, Random random) {
        return new JavaScriptGenerator(random).program(name);
    }
}
