import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Writes satisfiable formulas that fill the holes of a Latin square: Squares FOLDER FIRST_SEED COUNT ORDER */
public class Squares {
    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        int first = Integer.parseInt(arguments[1]), order = Integer.parseInt(arguments[3]);
        for (int seed = first; seed < first + Integer.parseInt(arguments[2]); seed++) {
            Files.writeString(folder.resolve(seed + ".cnf"), formula(order, new Random(seed)));
        }
    }

    /** The square is the table of addition modulo its order. */
    static String formula(int order, Random random) {
        List<Integer> cells = new ArrayList<>();
        for (int cell = 0; cell < order * order; cell++) cells.add(cell);
        Collections.shuffle(cells, random);
        // About this many holes make the hardest formulas.
        List<Integer> holes = cells.subList(0, (int) Math.round(1.6 * Math.pow(order, 1.55)));
        boolean[][] rowLacks = new boolean[order][order];
        boolean[][] columnLacks = new boolean[order][order];
        for (int hole : holes) {
            int row = hole / order, column = hole % order, symbol = (row + column) % order;
            rowLacks[row][symbol] = columnLacks[column][symbol] = true;
        }

        // Exactly one variable of each group is true.
        Map<String, List<Integer>> groups = new TreeMap<>();
        int variables = 0;
        for (int hole : holes) {
            int row = hole / order, column = hole % order;
            for (int symbol = 0; symbol < order; symbol++) {
                if (!rowLacks[row][symbol] || !columnLacks[column][symbol]) continue;
                variables++;
                for (String key : List.of("h" + hole, "r" + row + " " + symbol, "c" + column + " " + symbol)) {
                    groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(variables);
                }
            }
        }
        List<String> clauses = new ArrayList<>();
        for (List<Integer> group : groups.values()) {
            clauses.add(String.join(" ", group.stream().map(String::valueOf).toList()));
            for (int a : group) {
                for (int b : group) if (a < b) clauses.add(-a + " " + -b);
            }
        }
        return "p cnf " + variables + " " + clauses.size() + "\n" + String.join(" 0\n", clauses) + " 0\n";
    }
}
