import org.apache.log4j.Logger;

/** A Quadrature bot. board[x][y] is 0, 1 for White or 2 for Black, and marker[player - 1] is a player's marker. */
public interface Player {
    void startGame(Integer player, Integer time, Logger logger);

    Move doTurn(int[][] board, int[] marker);

    void skipTurn(int[][] board, int[] marker);

    void endGame(int[][] board, int[] marker);
}
