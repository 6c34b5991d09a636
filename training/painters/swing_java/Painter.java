import java.awt.*;
import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.file.*;
import java.util.*;
import javax.imageio.*;
import javax.swing.*;
import javax.swing.plaf.FontUIResource;
import javax.swing.plaf.metal.*;
import javax.xml.parsers.DocumentBuilderFactory;

/** Paints the forms on its standard input off the screen, a share in each look and feel: Painter FOLDER COUNT SEED. */
public class Painter {
  static final String[] LOOKS = {"Ocean", "Nimbus", "Steel", "Ocean", "Motif", "Nimbus", "Ocean", "GTK"};
  static final String[] FONTS = {"Dialog", "Dialog", "Liberation Sans", "Noto Sans", "Open Sans", "Roboto", "Carlito"};
  static final double[] SCALES = {1, 1, 1, 1, 1, 1, 1.25, 1.5, 2, 2};

  public static void main(String[] arguments) throws Exception {
    var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(System.in);
    var forms = new Node(document.getDocumentElement()).items().iterator();
    int count = Integer.parseInt(arguments[1]);
    var random = new Random(arguments[2].hashCode());
    SwingUtilities.invokeAndWait(() -> {
      try {
        for (int done = 0, current = -1; done < count; ) {
          int look = done * LOOKS.length / count;
          if (look != current) setLook(LOOKS[current = look]);
          if (paint(forms.next(), random, "%s/swing-%05d".formatted(arguments[0], done + 1))) done++;
        }
      } catch (Exception error) {
        error.printStackTrace();
        System.exit(1);
      }
    });
    System.exit(0);
  }

  static void setLook(String name) throws Exception {
    MetalLookAndFeel.setCurrentTheme(name.equals("Steel") ? new DefaultMetalTheme() : new OceanTheme());
    UIManager.setLookAndFeel(switch (name) {
      case "Nimbus" -> "javax.swing.plaf.nimbus.NimbusLookAndFeel";
      case "Motif" -> "com.sun.java.swing.plaf.motif.MotifLookAndFeel";
      case "GTK" -> "com.sun.java.swing.plaf.gtk.GTKLookAndFeel";
      default -> "javax.swing.plaf.metal.MetalLookAndFeel";
    });
  }

  static void setFonts(Component component, String family, int size, boolean plain) {
    Font font = component.getFont();
    if (font != null && font instanceof FontUIResource)
      component.setFont(new Font(family, plain ? Font.PLAIN : font.getStyle(), size));
    if (component instanceof Container parent)
      for (Component child : parent.getComponents()) setFonts(child, family, size, plain);
  }

  /** False for a form that comes out too large. */
  static boolean paint(Node form, Random random, String path) throws Exception {
    double scale = SCALES[random.nextInt(SCALES.length)];
    JComponent sheet = new Widgets(random).build(form);
    if (random.nextBoolean()) setFonts(sheet, FONTS[random.nextInt(FONTS.length)], 11 + random.nextInt(4), random.nextBoolean());
    var window = new JWindow();
    try {
      window.add(sheet);
      sheet.setVisible(true);
      window.pack();
      window.setSize(Math.max(window.getWidth(), form.whole("width")), Math.max(window.getHeight(), form.whole("height")));
      window.validate();
      if (sheet.getWidth() > 1100 || sheet.getHeight() > 800) return false;
      var image = new BufferedImage((int) (sheet.getWidth() * scale), (int) (sheet.getHeight() * scale), BufferedImage.TYPE_INT_RGB);
      Graphics2D graphics = image.createGraphics();
      graphics.setColor(new JPanel().getBackground());
      graphics.fillRect(0, 0, image.getWidth(), image.getHeight());
      graphics.scale(scale, scale);
      graphics.setClip(0, 0, sheet.getWidth(), sheet.getHeight());
      var recorder = new TextRecorder(graphics, new ArrayList<>(), random.nextInt(4) > 0);
      RepaintManager.currentManager(sheet).setDoubleBufferingEnabled(false);
      sheet.paint(recorder);
      Files.writeString(Path.of(path + ".json"), new Labels(sheet, image, scale, recorder.lines).json());
      save(image, new File(path + ".png"));
      return true;
    } finally {
      window.dispose();
    }
  }

  static void save(BufferedImage image, File file) throws Exception {
    ImageWriter writer = ImageIO.getImageWritersByFormatName("png").next();
    ImageWriteParam fast = writer.getDefaultWriteParam();
    fast.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
    fast.setCompressionQuality(0.85f);
    Files.deleteIfExists(file.toPath());
    try (var out = ImageIO.createImageOutputStream(file)) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, null), fast);
    }
  }
}
