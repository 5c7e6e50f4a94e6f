import { render } from "preact";
import { page } from "./data/page";
import { DiffPage } from "./diff";
import { ProfilePage } from "./profile";
import "./style/theme.css";
import "./style/layout.css";
import "./style/rows.css";
import "./style/drawings.css";

// The data follows this script, and its last section is the page's settings.
addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("app");
  if (!root) return;
  try {
    if (!page().kind) throw new Error("the file was cut short");
    document.title = `${page().title} · bprof`;
    root.textContent = "";
    render(page().kind === "diff" ? <DiffPage /> : <ProfilePage />, root);
  } catch (error) {
    root.textContent = `This profile cannot be shown: ${(error as Error).message}`;
  }
});
