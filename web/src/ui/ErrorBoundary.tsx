import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { Empty } from "./Empty";

interface Props {
  what: string;
  /** When this changes, it tries again. */
  showing?: number;
  children: ReactNode;
}

/** Another machine's answer can have any shape. What cannot be drawn must not take the rest of the page with it. */
export class ErrorBoundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError = () => ({ failed: true });

  override componentDidUpdate(before: Props) {
    if (this.state.failed && before.showing !== this.props.showing) this.setState({ failed: false });
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Empty icon={<TriangleAlert />} title={`${this.props.what} cannot be drawn`}>
        <Button onClick={() => this.setState({ failed: false })}>Try again</Button>
      </Empty>
    );
  }
}
