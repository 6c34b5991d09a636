// A form in Swing with the fields of benchmarks/fields.py. Its first argument is the file that it reports to.
import java.awt.GridLayout;
import java.nio.file.*;
import java.util.*;
import javax.swing.*;

public class SwingForm {
    static void did(String log, String json) {
        try {
            Files.writeString(Path.of(log), json + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }

    public static void main(String[] arguments) {
        var window = new JFrame("Orders");
        var form = new JPanel(new GridLayout(0, 2, 8, 8));
        var fields = new LinkedHashMap<String, JTextField>();
        for (var label : List.of("Customer", "Article", "Sum")) {
            fields.put(label, new JTextField("old text", 18));
            form.add(new JLabel(label + ":"));
            form.add(fields.get(label));
        }
        var status = new JLabel("Ready");
        var save = new JButton("Save");
        save.addActionListener(event -> {
            var pairs = new StringJoiner(", ", "[\"Save\", {", "}]");
            fields.forEach((label, field) -> pairs.add("\"" + label + "\": \"" + field.getText() + "\""));
            did(arguments[0], pairs.toString());
            status.setText("Saved " + fields.get("Customer").getText());
        });
        form.add(status);
        form.add(save);
        form.setBorder(BorderFactory.createEmptyBorder(12, 12, 12, 12));
        window.add(form);
        window.pack();
        window.setLocation(60, 60);
        window.setVisible(true);
        did(arguments[0], "[\"ready\"]");
    }
}
