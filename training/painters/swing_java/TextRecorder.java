import java.awt.*;
import java.awt.font.*;
import java.awt.geom.*;
import java.util.List;
import sun.print.ProxyGraphics2D;

/** Passes all drawing on, and notes where text lands. Swing takes it for a printer, so text arrives as glyphs. */
class TextRecorder extends ProxyGraphics2D {
  /** `end` is where the next glyph would start. All is in the image's pixels. */
  record Line(Rectangle box, double baseline, double end, boolean clipped, boolean dotted) {}

  final List<Line> lines;
  private final boolean smooth;

  TextRecorder(Graphics2D target, List<Line> lines, boolean smooth) {
    super(target, null);
    this.lines = lines;
    this.smooth = smooth;
  }

  @Override public Graphics create() { return new TextRecorder((Graphics2D) getDelegate().create(), lines, smooth); }
  @Override public GraphicsConfiguration getDeviceConfiguration() { return getDelegate().getDeviceConfiguration(); }
  @Override public void drawString(String text, int x, int y) { drawString(text, (float) x, (float) y); }

  @Override public void drawString(String text, float x, float y) {
    drawGlyphVector(getFont().createGlyphVector(getFontRenderContext(), text), x, y);
  }

  @Override public void drawGlyphVector(GlyphVector glyphs, float x, float y) {
    Shape outline = glyphs.getOutline(x, y);
    if (outline.getBounds2D().isEmpty()) return;
    AffineTransform transform = getTransform();
    Rectangle whole = transform.createTransformedShape(outline).getBounds();
    Rectangle shown = whole.intersection(transform.createTransformedShape(getClip()).getBounds());
    boolean clipped = shown.width < whole.width - 1;
    if (shown.height < 0.75 * whole.height || clipped && shown.width < 8) return; // A sliver is neither drawn nor labelled.
    setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING,
        smooth ? RenderingHints.VALUE_TEXT_ANTIALIAS_ON : RenderingHints.VALUE_TEXT_ANTIALIAS_OFF);
    int count = glyphs.getNumGlyphs();
    var context = new FontRenderContext(glyphs.getFontRenderContext().getTransform(), smooth, false);
    GlyphVector drawn = glyphs.getFont().createGlyphVector(context, glyphs.getGlyphCodes(0, count, null));
    for (int at = 0; at <= count; at++) drawn.setGlyphPosition(at, glyphs.getGlyphPosition(at));
    super.drawGlyphVector(drawn, x, y);

    int dot = glyphs.getFont().createGlyphVector(context, ".").getGlyphCode(0);
    boolean dotted = count > 2 && glyphs.getGlyphCode(count - 1) == dot && glyphs.getGlyphCode(count - 3) == dot;
    Point2D end = transform.transform(new Point2D.Double(x + glyphs.getGlyphPosition(count).getX(), y), null);
    double start = transform.transform(new Point2D.Double(x, y), null).getX();
    shown.grow(clipped ? 0 : 1, 1);
    Line last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
    // The next run of the same line, or the shadow of embossed text.
    if (last != null && Math.abs(last.baseline - end.getY()) < 3 && (Math.abs(last.end - start) < 2 || Math.abs(last.end - end.getX()) < 3))
      shown = shown.union(lines.remove(lines.size() - 1).box);
    lines.add(new Line(shown, end.getY(), end.getX(), clipped, dotted));
  }
}
