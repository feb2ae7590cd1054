import "./shell.css";
import { useSession } from "../state/session";
import { useView } from "../state/view";
import { Contained } from "../ui/Contained";
import { later } from "../ui/later";
import { Notices } from "./Notices";
import { SignedOut } from "./SignedOut";
import { Workbench } from "./Workbench";

const DeviceApp = later("The page", async () => (await import("../device/DeviceApp")).DeviceApp);

export function App() {
  const session = useSession();
  const loaded = useView((view) => view.loaded);
  const onDevice = useView((view) => !!view.device);
  if (session.phase === "signed-out") return <SignedOut problem={session.problem} />;
  return (
    <>
      <Contained what="The page">{loaded && (onDevice ? <DeviceApp /> : <Workbench />)}</Contained>
      <Notices />
    </>
  );
}
