// Whether the browser lets this page show notifications.
import { create } from "zustand";

export const permission = () => ("Notification" in window ? Notification.permission : "unsupported");

export const usePermission = create(permission);

/** Asks for leave to show notifications. Browsers only ask during a click or a key press. */
export function askPermission() {
  void Notification.requestPermission().then(() => usePermission.setState(permission(), true));
}
