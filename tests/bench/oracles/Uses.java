import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

/** Prints each use of a type in a module's sources, the current folder, as two files. javac resolves the names. */
public class Uses {
  public static void main(String[] args) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var paths = Files.walk(Path.of(".")).filter(path -> path.toString().endsWith(".java")).toList();
    var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
    var problems = new DiagnosticCollector<JavaFileObject>();
    var task = (JavacTask) compiler.getTask(null, null, problems, List.of("--patch-module", args[0] + "=."), null, files);
    var trees = Trees.instance(task);
    var units = task.parse();
    task.analyze();
    // After an error javac leaves names unresolved.
    for (var problem : problems.getDiagnostics()) {
      if (problem.getKind() == Diagnostic.Kind.ERROR) throw new IllegalStateException(problem.toString());
    }
    var homes = new HashMap<String, String>();
    for (var unit : units) {
      for (var each : unit.getTypeDecls()) {
        if (each instanceof ClassTree type) {
          homes.put(unit.getPackageName() + "." + type.getSimpleName(), unit.getSourceFile().getName());
        }
      }
    }
    for (var unit : units) {
      new TreePathScanner<Void, Void>() {
        void print(Tree node) {
          // What the compiler adds, such as the type of a `var`, has no place in the text.
          if (trees.getSourcePositions().getEndPosition(unit, node) < 0) return;
          if (!(trees.getElement(getCurrentPath()) instanceof TypeElement type)) return;
          var home = homes.get(type.getQualifiedName().toString());
          if (home != null) System.out.println(unit.getSourceFile().getName() + " " + home);
        }

        public Void visitIdentifier(IdentifierTree node, Void none) {
          print(node);
          return null;
        }

        public Void visitMemberSelect(MemberSelectTree node, Void none) {
          print(node);
          return super.visitMemberSelect(node, none);
        }
      }.scan(unit, null);
    }
  }
}
