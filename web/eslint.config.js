import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig({ ignores: ["src/api/types.ts"] }, js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [ts.configs.strictTypeChecked, hooks.configs.flat.recommended],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "no-nested-ternary": "error",
    "no-restricted-syntax": [
      "error",
      {
        selector: "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name='innerHTML']",
        message: "Text from agents must stay text.",
      },
      {
        selector: "CallExpression[callee.name='useView'][arguments.length=0]",
        message: "Select what the component needs, or name its topics with useTopics.",
      },
    ],
  },
});
