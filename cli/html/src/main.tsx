import { render } from "preact";
import { page } from "./data/page";
import { DiffPage } from "./diff";
import { ProfilePage } from "./profile";
import { warmUp } from "./warm";
import "./style/theme.css";
import "./style/layout.css";
import "./style/rows.css";
import "./style/drawings.css";

// The data follows this script, and its last section is the page's settings.
addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("app");
  if (!root) return;
  try {
    if (!page().kind) throw new Error("no settings");
  } catch {
    root.textContent = "This file is damaged or was cut short. Export the profile again.";
    return;
  }
  document.title = `${page().title} · bprof`;
  root.textContent = "";
  render(page().kind === "diff" ? <DiffPage /> : <ProfilePage />, root);
  if (page().kind === "profile") warmUp();
});
