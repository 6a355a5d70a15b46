import java.io.Serializable;
import java.util.Objects;

/** One man's step. */
public class Move implements Cloneable, Serializable {
    private static final long serialVersionUID = 1;

    public Point from;
    public Point to;

    public Move(Point from, Point to) {
        this.from = from;
        this.to = to;
    }

    public Move(int x1, int y1, int x2, int y2) {
        this(new Point(x1, y1), new Point(x2, y2));
    }

    @Override
    public Move clone() {
        return new Move(from == null ? null : from.clone(), to == null ? null : to.clone());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Move
                && Objects.equals(((Move) other).from, from)
                && Objects.equals(((Move) other).to, to);
    }

    @Override
    public int hashCode() {
        return Objects.hash(from, to);
    }

    @Override
    public String toString() {
        return from + ">" + to;
    }
}
