import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.sat4j.specs.ISolverService;
import org.sat4j.tools.SearchListenerAdapter;

/**
 * SAT4J in a JVM that stays, for runs that are shorter than a JVM's start: Server SOCKET
 *
 * <p>A request is the arguments of a SMAC wrapper, one a line, and the reply is such a wrapper's
 * answer. Each gets a new solver, whose time is its thread's CPU time. The server prints a line
 * when it is ready, and ends when its stdin does.
 */
public class Server {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    public static void main(String[] arguments) throws IOException {
        var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        server.bind(UnixDomainSocketAddress.of(arguments[0]));
        new Thread(Server::exitWithStdin).start();
        System.out.println("ready");
        var workers = Executors.newCachedThreadPool();
        while (true) {
            SocketChannel client = server.accept();
            workers.execute(() -> serve(client));
        }
    }

    static void serve(SocketChannel client) {
        try (client) {
            var request = new BufferedReader(Channels.newReader(client, StandardCharsets.UTF_8));
            client.write(StandardCharsets.UTF_8.encode(answer(request.lines().toList())));
        } catch (IOException clientWasKilled) {
            System.err.println(clientWasKilled);
        }
    }

    static void exitWithStdin() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException closed) {
            System.err.println(closed);
        }
        System.exit(0);
    }

    /** INSTANCE SPECIFICS CAP RUN_LENGTH SEED -NAME VALUE... */
    static String answer(List<String> call) {
        Map<String, String> given = new HashMap<>();
        for (int i = 5; i + 1 < call.size(); i += 2) given.put(call.get(i).substring(1), call.get(i + 1));
        double start = now(), end = start + Double.parseDouble(call.get(2));
        String status;
        try {
            var solver = Driver.configure(given);
            solver.setSearchListener(new Deadline(end));
            // A limit in seconds, as by default, would start a timer thread for each run.
            solver.setTimeoutOnConflicts(Integer.MAX_VALUE);
            status = Driver.solve(solver, call.get(0)) ? "SAT" : "UNSAT";
        } catch (OutOfTime stopped) {
            status = "TIMEOUT";
        } catch (Exception | StackOverflowError failure) {
            failure.printStackTrace();
            status = "CRASHED";
        }
        return "Result of this algorithm run: " + status + ", " + (now() - start) + ", 0, 0, " + call.get(4) + "\n";
    }

    static double now() {
        return THREADS.getCurrentThreadCpuTime() / 1e9;
    }

    static class OutOfTime extends RuntimeException {}

    static class Deadline extends SearchListenerAdapter<ISolverService> {
        /** Reading the clock is a system call. */
        static final int LOOPS_BETWEEN_LOOKS = 16;

        final double end;
        long loops;

        Deadline(double end) {
            this.end = end;
        }

        @Override
        public void beginLoop() {
            if (++loops % LOOPS_BETWEEN_LOOKS == 0 && now() > end) throw new OutOfTime();
        }
    }
}
