import js from "@eslint/js";
import globals from "globals";

const htmlProperties = ["innerHTML", "outerHTML", "insertAdjacentHTML"];
const unsupportedSyntax = [
  "ImportDefaultSpecifier", "ImportNamespaceSpecifier", "ImportExpression",
  "ExportDefaultDeclaration", "ExportAllDeclaration", "ExportSpecifier", "ExportNamedDeclaration > VariableDeclaration[kind!='const']",
];

export default [
  { ignores: ["third_party"] },
  js.configs.recommended,
  {
    files: ["web/*.js"],
    languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...htmlProperties.map((property) => ({ property, message: "Wire text must not be parsed as HTML: use h()." }))],
      "no-restricted-syntax": ["error", { selector: unsupportedSyntax.join(", "), message: "bundle.go supports only named imports and exported declarations." }],
    },
  },
];
