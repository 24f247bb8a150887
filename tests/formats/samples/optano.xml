<?xml version="1.0" encoding="utf-8"?>
<node xsi:type="and" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <node xsi:type="or" id="cuts">
    <domain xsi:type="categorical" strings="off on" defaultIndexOrValue="1"/>
    <choice><string>on</string>
      <child xsi:type="value" id="passes"><domain xsi:type="discrete" start="1" end="100" log="true"/></child>
    </choice>
  </node>
  <node xsi:type="value" id="gap"><domain xsi:type="continuous" start="0" end="1" defaultIndexOrValue="0.1"/></node>
</node>
