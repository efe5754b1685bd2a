package io.codesandbox.differential;

import java.util.Map;
import java.util.Random;

class JavaScriptDifferentialIT extends DifferentialSuite {
    JavaScriptDifferentialIT() {
        super(Interpreter.JAVASCRIPT, 2, 2);
    }

    @Override
    Program generate(String name, Random random) {
        StringBuilder source = new StringBuilder("let total = 1;\n");
        for (int i = 0; i < 10; i++) {
            source.append(random.nextInt(4) == 0 ? "// %%\n" : "")
                    .append("console.log(total %c= %d);\n"
                            .formatted("+-*/%".charAt(random.nextInt(5)), random.nextInt(9)));
        }
        return new Program(name, "main.cjs", source.toString(), Map.of());
    }
}
