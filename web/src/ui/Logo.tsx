import logo from "./logo.svg";

/** Covey's logo, as decoration. */
export function Logo() {
  return <img src={logo} alt="" width={18} height={18} />;
}
