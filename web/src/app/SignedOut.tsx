import { throughProxy } from "../state/device";
import { Empty } from "../ui/Empty";
import { Problem } from "../ui/form";
import { Logo } from "../ui/Logo";

/** The screen that says how to sign in, or how to pair a device. */
export function SignedOut({ problem }: { problem?: string }) {
  return (
    <main className="signed-out">
      <Empty icon={<Logo />} title={throughProxy ? "Pair this device" : "Sign in to Covey"}>
        <Problem text={problem} />
        <p>
          {throughProxy
            ? "Run this on the computer, or open Settings → Devices there, and scan the code. Each code works once."
            : "Run this in a terminal and open the link it prints. Each link works once."}
        </p>
        <pre>covey {throughProxy ? "pair" : "url"}</pre>
      </Empty>
    </main>
  );
}
