import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.log4j.Logger;

/** A starter: a Java class. It plays a legal move at random, and one that goes ahead if it can. */
public class Marcher implements Player {
    private static final int SIZE = 11;

    private final Random random = new Random(Long.getLong("quadrature.seed", 0));
    private final Set<String> seen = new HashSet<>();
    private int me;
    private Logger logger;

    public void startGame(Integer player, Integer time, Logger logger) {
        this.me = player;
        this.logger = logger;
    }

    public Move doTurn(int[][] board, int[] marker) {
        seen.add(state(board, marker));
        List<Move> moves = legalSteps(board, marker, me == 1 ? 1 : -1);
        if (moves.isEmpty()) {
            moves = legalSteps(board, marker, 0);
        }
        Move move = moves.get(random.nextInt(moves.size()));
        seen.add(after(board, marker, move));
        logger.debug("playing " + move);
        return move;
    }

    public void skipTurn(int[][] board, int[] marker) {
        seen.add(state(board, marker));
    }

    public void endGame(int[][] board, int[] marker) {
        seen.clear();
    }

    private List<Move> legalSteps(int[][] board, int[] marker, int dy) {
        List<Move> moves = new ArrayList<>();
        for (int point = 0; point < SIZE * SIZE; point++) {
            int x = point / SIZE, y = point % SIZE;
            for (int dx = -1; dx <= 1 && board[x][y] == me; dx++) {
                Move move = new Move(x, y, x + dx, y + dy);
                String next = isOpen(board, move.to) ? after(board, marker, move) : null;
                if (next != null && !seen.contains(next)) {
                    moves.add(move);
                }
            }
        }
        return moves;
    }

    private boolean isOpen(int[][] board, Point to) {
        return Math.min(to.x, to.y) >= 0 && Math.max(to.x, to.y) < SIZE && board[to.x][to.y] == 0
                && !isSquared(board, to.x, to.y, 3 - me);
    }

    private static boolean isSquared(int[][] board, int x, int y, int by) {
        for (int point = 0; point < SIZE * SIZE; point++) {
            int x2 = point / SIZE, y2 = point % SIZE;
            if (board[x2][y2] == by && board[x][y2] == by && board[x2][y] == by) {
                return true;
            }
        }
        return false;
    }

    /** The state after a step, or null if the marker forbids it. */
    private String after(int[][] before, int[] markerBefore, Move move) {
        int[][] board = Arrays.stream(before).map(int[]::clone).toArray(int[][]::new);
        int[] marker = markerBefore.clone();
        board[move.from.x][move.from.y] = 0;
        boolean isQuiet = !place(board, move.to) && move.from.y == move.to.y;
        marker[me - 1] = isQuiet ? marker[me - 1] + 1 : 0;
        return marker[me - 1] > 2 ? null : state(board, marker);
    }

    /** Puts a man of ours down, and says whether it squares any. */
    private boolean place(int[][] board, Point fresh) {
        board[fresh.x][fresh.y] = me;
        boolean hasSquared = false;
        for (int point = 0; point < SIZE * SIZE; point++) {
            int x = point / SIZE, y = point % SIZE;
            List<Point> others = new ArrayList<>(List.of(new Point(x, y), new Point(x, fresh.y), new Point(fresh.x, y)));
            others.removeIf(corner -> board[corner.x][corner.y] == me);
            if (others.size() == 1 && board[others.get(0).x][others.get(0).y] == 3 - me) {
                place(board, others.get(0));
                hasSquared = true;
            }
        }
        return hasSquared;
    }

    private static String state(int[][] board, int[] marker) {
        return Arrays.deepToString(board) + Arrays.toString(marker);
    }
}
