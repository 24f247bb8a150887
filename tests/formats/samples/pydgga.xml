<algconf>
  <node type="and" name="top" domain="[0,0]" ignore="true">
    <node type="or" name="mode" prefix="--mode " domain="{deep,flat}">
      <node type="and" name="rate" prefix="--rate " domain="[0.0,1.0]" or-domain="{deep}"/>
      <node type="and" name="count" prefix="--count " domain="[1,9]" or-domain="{deep,flat}"/>
    </node>
  </node>
  <seedgenome><param name="mode" value="deep"/><param name="rate" value="0.25"/><param name="count" value="2"/></seedgenome>
  <constraints><cstr><![CDATA[rate * 2 <= 1.5 or count > 8]]></cstr></constraints>
</algconf>
