import java.util.HashMap;
import java.util.Map;
import org.sat4j.minisat.SolverFactory;
import org.sat4j.minisat.core.DataStructureFactory;
import org.sat4j.minisat.core.IPhaseSelectionStrategy;
import org.sat4j.minisat.core.RestartStrategy;
import org.sat4j.minisat.core.SearchParams;
import org.sat4j.minisat.core.SimplificationType;
import org.sat4j.minisat.core.Solver;
import org.sat4j.reader.DimacsReader;
import org.sat4j.specs.ContradictionException;

/** SAT4J with its settings on the command line: Driver FILE NAME=VALUE... */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        Map<String, String> given = new HashMap<>();
        for (int i = 1; i < arguments.length; i++) {
            String[] parts = arguments[i].split("=", 2);
            given.put(parts[0], parts[1]);
        }
        boolean satisfiable = solve(configure(given), arguments[0]);
        System.out.println(satisfiable ? "s SATISFIABLE" : "s UNSATISFIABLE");
        System.exit(satisfiable ? 10 : 20);
    }

    @SuppressWarnings("unchecked")
    static Solver<DataStructureFactory> configure(Map<String, String> given) throws Exception {
        var solver = (Solver<DataStructureFactory>) SolverFactory.newDefault();
        solver.setDataStructureFactory(
                (DataStructureFactory) make("constraints." + given.get("structure")));
        solver.getOrder().setPhaseSelectionStrategy(
                (IPhaseSelectionStrategy) make("orders." + given.get("phase") + "SelectionStrategy"));
        solver.setRestartStrategy(
                (RestartStrategy) make("restarts." + given.get("restarts") + "Restarts"));
        solver.setSimplifier(SimplificationType.valueOf(given.get("simplifier") + "_SIMPLIFICATION"));
        solver.setSearchParams(new SearchParams(
                Double.parseDouble(given.get("var-decay")),
                Double.parseDouble(given.get("clause-decay")),
                1.5,
                100));
        return solver;
    }

    static Object make(String name) throws Exception {
        return Class.forName("org.sat4j.minisat." + name).getConstructor().newInstance();
    }

    static boolean solve(Solver<DataStructureFactory> solver, String file) throws Exception {
        try {
            return new DimacsReader(solver).parseInstance(file).isSatisfiable();
        } catch (ContradictionException refutedWhileReading) {
            return false;
        }
    }
}
