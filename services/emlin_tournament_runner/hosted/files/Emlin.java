import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.Boolean; // An entry's own classes must not take the place of these three.
import java.lang.String;
import java.lang.System;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;

/** Runs a class that implements Player as a hosted program. */
public final class Emlin {
    private static final int SIZE = 11;
    private static final Pattern CALL = Pattern.compile("\"call\":\"(\\w+)\"");
    private static final Pattern START = Pattern.compile("\"player\":(\\d),\"time\":(\\d+)");
    private static final boolean NO_THREADS = Boolean.parseBoolean(System.getenv("QUADRATURE_NO_THREADS"));
    private static final PrintStream ANSWERS = System.out;

    /** Given up when the heap is full, so that there is room to say so. */
    private static byte[] reserve = new byte[1 << 18];

    private static Player bot;
    private static Logger logger;

    public static void main(String[] arguments) throws IOException {
        BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
        say(() -> "{}");
        say(() -> load(arguments[0]));
        for (String line = calls.readLine(); line != null; line = calls.readLine()) {
            String call = line;
            say(() -> call.isEmpty() ? collect() : answer(call));
        }
    }

    private static Logger newLogger(String name) {
        Logger root = Logger.getRootLogger();
        root.addAppender(new ConsoleAppender(new PatternLayout(System.getenv("QUADRATURE_LOGGING_PATTERN"))));
        root.setLevel(Level.toLevel(System.getenv("QUADRATURE_LOGGING_LEVEL")));
        return Logger.getLogger(name);
    }

    private static void say(Callable<String> answer) {
        String response;
        try {
            response = answer.call();
        } catch (Throwable thrown) {
            reserve = null;
            Throwable error = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            error.printStackTrace();
            response = fault(error instanceof OutOfMemoryError ? "memory" : "exception", error.toString());
        }
        ANSWERS.println(response);
        ANSWERS.flush();
    }

    private static String load(String name) throws ReflectiveOperationException {
        logger = newLogger(name);
        warmUp();
        Constructor<? extends Player> constructor = Class.forName(name).asSubclass(Player.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        bot = constructor.newInstance();
        return collect();
    }

    /** The JVM loads our code when it is first run, which must not be on the entry's clock. */
    private static void warmUp() {
        boardOf(digitsOf("0".repeat(SIZE * SIZE)));
        find(CALL, written(new Move(0, 0, 0, 0)));
        leftoverThread();
    }

    @SuppressWarnings("removal")
    private static String collect() {
        System.gc();
        System.runFinalization();
        Runtime runtime = Runtime.getRuntime();
        return "{\"ready\":true,\"heap\":" + (runtime.totalMemory() - runtime.freeMemory()) + "}";
    }

    private static String answer(String call) {
        String name = find(CALL, call).group(1);
        Move move = null;
        if (name.equals("startGame")) {
            Matcher given = find(START, call);
            bot.startGame(Integer.valueOf(given.group(1)), Math.max(1, Integer.parseInt(given.group(2))), logger);
        } else {
            int[] digits = digitsOf(call);
            int[][] board = boardOf(digits);
            int[] marker = Arrays.copyOfRange(digits, SIZE * SIZE, digits.length);
            if (name.equals("doTurn")) {
                move = bot.doTurn(board, marker);
            } else if (name.equals("skipTurn")) {
                bot.skipTurn(board, marker);
            } else {
                bot.endGame(board, marker);
            }
        }
        Thread leftover = NO_THREADS ? leftoverThread() : null;
        if (leftover != null) {
            return fault("thread", "it answered while its thread " + leftover.getName() + " was alive");
        }
        return written(move);
    }

    private static String written(Move move) {
        if (move == null || move.from == null || move.to == null) {
            return "{}";
        }
        return "{\"move\":\"" + move.from.x + "," + move.from.y + ">" + move.to.x + "," + move.to.y + "\"}";
    }

    /** A call's first digits are its board and then its markers. */
    private static int[] digitsOf(String call) {
        return call.chars().filter(Character::isDigit).limit(SIZE * SIZE + 2).map(digit -> digit - '0').toArray();
    }

    private static int[][] boardOf(int[] digits) {
        int[][] board = new int[SIZE][];
        Arrays.setAll(board, x -> Arrays.copyOfRange(digits, SIZE * x, SIZE * (x + 1)));
        return board;
    }

    /** The JVM keeps its own threads in other groups, but for the idle workers of parallel streams. */
    private static Thread leftoverThread() {
        Thread self = Thread.currentThread();
        Thread[] threads = new Thread[2 * self.getThreadGroup().activeCount()];
        for (Thread thread : Arrays.copyOf(threads, self.getThreadGroup().enumerate(threads))) {
            if (thread != self && !isIdleWorker(thread)) {
                return thread;
            }
        }
        return null;
    }

    private static boolean isIdleWorker(Thread thread) {
        ForkJoinPool common = ForkJoinPool.commonPool();
        return thread instanceof ForkJoinWorkerThread
                && ((ForkJoinWorkerThread) thread).getPool() == common
                && common.awaitQuiescence(100, TimeUnit.MILLISECONDS);
    }

    private static Matcher find(Pattern pattern, String call) {
        Matcher found = pattern.matcher(call);
        found.find();
        return found;
    }

    private static String fault(String cause, String text) {
        String safe = text.substring(0, Math.min(text.length(), 500)).replaceAll("[^ -~]|[\"\\\\]", " ");
        return "{\"cause\":\"" + cause + "\",\"error\":\"" + safe + "\"}";
    }
}
